package cli

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/gather"
	"github.com/journeyproof/journeyproof/internal/hook"
	"github.com/journeyproof/journeyproof/internal/run"
	"github.com/journeyproof/journeyproof/internal/score"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// gatherSite fills in the site, unless --from already has.
func (a *App) gatherSite(ctx context.Context, in *score.Input, urls []string, flags assessFlags, vault *secret.Vault) (err error) {
	options := flags.gather
	var environment *config.Environment
	if flags.env != "" {
		if environment, err = (config.Project{FS: config.Disk, Dir: "."}).Environment(flags.env); err != nil {
			return err
		}
		base, err := config.RunScope(vault).URL(environment.Deployment(evidence.After).BaseURL)
		if err != nil {
			return err
		}
		in.Origins = []string{webpage.Origin(base)}
		if len(urls) == 0 {
			urls = []string{base}
		} else if strings.HasPrefix(urls[0], "/") {
			urls[0] = in.Origins[0] + urls[0]
		}
	}
	if in.Site != nil {
		return nil
	}
	// An environment that only stands in for the site lends it nothing, and its secrets need not be set.
	isTheSite := environment != nil && webpage.Origin(withScheme(urls[0])) == in.Origins[0]
	if isTheSite {
		if err := environment.Resolve(vault); err != nil {
			return err
		}
		site, err := environment.Deployment(evidence.After).Site(config.RunScope(vault))
		if err != nil {
			return err
		}
		options.Headers, options.HeaderOrigin, options.Origins = site.Headers, site.Origin, environment.Origins
	}
	if err := resolveAddresses(&options, urls, vault); err != nil {
		return err
	}
	if !flags.noBrowser {
		if options.Browser, err = browser.Find(flags.path, false); err != nil {
			return err
		}
	}
	if isTheSite {
		hooks := hook.NewRunner()
		defer hooks.Close()
		stop, err := hooks.Serve(ctx, environment, vault)
		if err != nil {
			return err
		}
		defer stop()
	}
	options.Version, options.Now = run.Version(), a.Now()
	options.Progress = func(format string, args ...any) { a.progressf("%s", vault.Redact(fmt.Sprintf(format, args...))) }
	if in.Site, err = gather.Site(ctx, options); err != nil {
		return errors.New(vault.Redact(err.Error()))
	}
	return nil
}

// withScheme completes an address as a browser's address bar does.
func withScheme(address string) string {
	switch host, _, _ := strings.Cut(address, "/"); {
	case strings.Contains(address, "://") || host == "":
		return address
	case host == "localhost" || strings.Contains(host, ":") && !strings.HasSuffix(host, ":443") || net.ParseIP(host) != nil:
		return "http://" + address
	}
	return "https://" + address
}

// resolveAddresses checks what the user typed. Later addresses may be paths on the first one's site.
func resolveAddresses(options *gather.Options, urls []string, vault *secret.Vault) error {
	switch {
	case len(urls) == 0:
		return diag.New("no site was named").WithHint("give a URL, --env NAME or --from BUNDLE")
	case options.Pages < 1 || max(options.Pages, len(urls)) > gather.MaxPages:
		return diag.New("a sample has 1 to %d pages", gather.MaxPages)
	case options.LabPages < 0:
		return diag.New("--lab cannot be negative")
	}
	first := withScheme(urls[0])
	options.URLs = slices.Clone(urls)
	for _, addresses := range [][]string{options.URLs, options.MCP, options.OpenAPI, options.Feeds} {
		for i, typed := range addresses {
			if addresses[i] = webpage.Resolve(first, withScheme(typed)); addresses[i] == "" {
				return diag.New("%q is not an http or https address", diag.Clip(typed[strings.LastIndex(typed, "@")+1:], 80)).WithHint("write it as https://shop.example.com")
			}
		}
	}
	origin, seen := webpage.Origin(options.URLs[0]), map[string]bool{}
	options.URLs = slices.DeleteFunc(options.URLs, func(address string) (repeated bool) {
		repeated, seen[address] = seen[address], true
		return repeated
	})
	for _, address := range options.URLs {
		if webpage.Origin(address) != origin {
			return diag.New("%s is not on %s", address, origin).WithHint("an assessment is of one site; assess each by itself")
		}
	}
	// A password in the address becomes a header, so that it is never recorded.
	if parsed, err := url.Parse(first); err == nil && parsed.User != nil {
		password, _ := parsed.User.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(parsed.User.Username() + ":" + password))
		vault.Add(password, credentials)
		headers := map[string]string{"Authorization": "Basic " + credentials}
		maps.Copy(headers, options.Headers)
		options.Headers, options.HeaderOrigin = headers, origin
	}
	return nil
}
