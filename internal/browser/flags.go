package browser

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// nowhere is a proxy that cannot be reached. Sending a request there blocks it
// in the network stack, which also holds for workers, sockets and prefetches.
const nowhere = "blocked.invalid"

var baseFlags = []string{
	"--no-first-run", "--no-default-browser-check", "--no-startup-window",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
	"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-breakpad",
	"--disable-field-trial-config", "--disable-search-engine-choice-screen", "--metrics-recording-only",
	"--password-store=basic", "--use-mock-keychain", "--mute-audio", "--force-color-profile=srgb",
	"--disable-dev-shm-usage", // containers often have only 64 MB of it
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	// Every trial's tab must run as if it were in front.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-hang-monitor", "--disable-prompt-on-repost", "--disable-ipc-flooding-protection",
	"--allow-pre-commit-input", // otherwise input is dropped until a new page first paints
}

var disabledFeatures = []string{
	// These rebuild a frame's host on each navigation. Site isolation stays on.
	"RenderDocument", "BackForwardCache", "ProactivelySwapBrowsingInstance", "PaintHolding",
	// A spare process belongs to one context, and no context is used twice.
	"SpareRendererForSitePerProcess",
	"DeferRendererTasksAfterInput", "Translate", "MediaRouter", "OptimizationHints", "HttpsUpgrades",
	"AutofillServerCommunication",
}

// flags returns the command line, less what differs from one start to the next.
func (c Config) flags() []string {
	enabled, disabled := []string{}, slices.Clone(disabledFeatures)
	if c.WebMCP {
		enabled = append(enabled, "WebMCP")
	} else {
		disabled = append(disabled, "WebMCP")
	}
	// Some sites choose a layout by outerWidth, which no viewport changes.
	flags := append(slices.Clone(baseFlags), fmt.Sprintf("--window-size=%d,%d", DefaultWidth, DefaultHeight))
	if !c.Headed {
		flags = append(flags, "--headless", "--hide-scrollbars", "--disable-gpu")
		// Draw in a few wide strips, and nothing ahead of scrolling. Pages cannot tell.
		flags = append(flags, fmt.Sprintf("--default-tile-width=%d", DefaultWidth), "--default-tile-height=256")
		enabled = append(enabled, "SmallerInterestArea:size_in_pixels/0")
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium refuses to start as root with it
	}
	// A later flag replaces an earlier one, so lists are merged.
	hosts := []string{"MAP " + nowhere + " ~NOTFOUND"}
	for _, flag := range c.Flags {
		switch name, list, _ := strings.Cut(flag, "="); name {
		case "--enable-features":
			features := strings.Split(list, ",")
			enabled = append(enabled, features...)
			disabled = slices.DeleteFunc(disabled, func(f string) bool { return slices.Contains(features, f) })
		case "--disable-features":
			disabled = append(disabled, list)
		case "--host-resolver-rules":
			hosts = append(hosts, list)
		default:
			flags = append(flags, flag)
		}
	}
	if len(enabled) > 0 {
		flags = append(flags, "--enable-features="+strings.Join(enabled, ","))
	}
	return append(flags, "--disable-features="+strings.Join(disabled, ","), "--host-resolver-rules="+strings.Join(hosts, ","))
}
