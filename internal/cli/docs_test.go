package cli_test

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/shop"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const commandsIntroduction = `# Commands

<!-- Written by: go test ./internal/cli -run CommandReference -update -->

Every command takes ` + "`--json`" + `, which puts the result alone on stdout, and ` + "`--help`" + `. Progress goes to stderr.
Exit codes are 0 for passed, 1 for failed or refused, 2 for invalid input and 3 for inconclusive.
` + "`journeyproof completion bash|zsh|fish|powershell`" + ` prints a script for shell completion.
`

func reference(command *cobra.Command) (text string) {
	for _, child := range command.Commands() {
		text += reference(child)
	}
	if !command.HasParent() || command.Hidden || command.HasSubCommands() {
		return text
	}
	text += fmt.Sprintf("\n## %s\n\n%s.\n\n```text\n%s\n", strings.TrimPrefix(command.CommandPath(), "journeyproof "), command.Short, command.UseLine())
	for _, part := range []string{command.Long, command.Example} {
		if part != "" {
			text += "\n" + part + "\n"
		}
	}
	text += "```\n"
	heading := "\n| Flag | Meaning |\n|---|---|\n"
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if value != "" && f.NoOptDefVal != "" {
			value = "[=" + value + "]"
		} else if value != "" {
			value = " " + value
		}
		if !strings.Contains(" 0 0s [] false ", " "+f.DefValue+" ") && f.DefValue != "" {
			usage += " (default: " + f.DefValue + ")"
		}
		escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`).Replace
		text, heading = text+fmt.Sprintf("%s| `--%s%s` | %s |\n", heading, f.Name, strings.ReplaceAll(value, "|", `\|`), escape(usage)), ""
	})
	return text
}

func TestCommandReference(t *testing.T) {
	const file = "../../docs/commands.md"
	d, want := &desk{T: t}, commandsIntroduction+reference(cli.Root())
	if *update {
		d.write(file, want)
	}
	if string(d.read(file)) != want {
		t.Error("docs/commands.md is out of date: go test ./internal/cli -run CommandReference -update")
	}
}

// Every command line in the manual and in --help names a real command and real flags.
func TestDocsNameRealFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	workflows, _ := filepath.Glob("../../docs/ci/*")
	readme, _ := filepath.Glob("../../README.md")
	commandLine := regexp.MustCompile("(?m)(?:^ *|`|bin/)journeyproof ([a-z][^`#|>&\n]*)")
	checked := 0
	for _, page := range append(append(pages, workflows...), append(readme, "../scaffold/project/workflow.yaml")...) {
		for _, found := range commandLine.FindAllStringSubmatch(string((&desk{T: t}).read(page)), -1) {
			root, words := cli.Root(), strings.Fields(found[1])
			root.InitDefaultCompletionCmd(words[0])
			command, _, err := root.Find(words)
			if err != nil {
				// A sentence that starts with the program's name.
				if strings.HasPrefix(found[0], "`") {
					t.Errorf("%s: %s: %v", page, found[0], err)
				}
				continue
			}
			for _, word := range words {
				name, _, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
				if checked++; strings.HasPrefix(word, "--") && name != "help" && command.Flag(name) == nil {
					t.Errorf("%s: %s has no flag --%s", page, command.CommandPath(), name)
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d words were checked", checked)
	}
}

// The guides are followed as written: a block that starts with "# FILE" is saved,
// and a shell block is run. A line that should not exit 0 says "# exits N".
func TestGuidesWorkAsWritten(t *testing.T) {
	block := regexp.MustCompile("(?s)```(\\w+)\n(?:# (\\S+)\n)?(.*?)```")
	exits := regexp.MustCompile(`(?m)^(.*?) +# exits (\d)$`)
	for page, guide := range map[string]struct{ first, shows string }{
		"qa.md":        {"", `passed +Put kettles in the cart \(before 1/1 in [^,]+, after 1/1 in [^,]+, verified\)`},
		"pipelines.md": {"journeyproof init\nsed -i.old s/8417/$PORT/g environments/local.yaml\n", `(?s)do not deploy.*same`},
		"vendors.md":   {"", "signed by the trusted key"},
		"reports.md":   {"", "### Critical findings"},
	} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			handler, err := shop.New()
			if err != nil {
				t.Fatal(err)
			}
			server, spare := httptest.NewServer(handler), httptest.NewServer(nil)
			defer server.Close()
			defer server.CloseClientConnections()
			spare.Close()
			text := strings.ReplaceAll(string((&desk{T: t}).read("../../docs/"+page)), "http://127.0.0.1:8080", server.URL)
			script := guide.first
			for _, found := range block.FindAllStringSubmatch(text, -1) {
				if found[1] == "sh" {
					script += exits.ReplaceAllString(found[3], "code=0; $1 || code=$$?; test $$code = $2")
				} else {
					script += fmt.Sprintf("cat > %s <<'END'\n# %[1]s\n%sEND\n", found[2], found[3])
				}
			}
			shell := exec.Command("sh", "-exc", script)
			shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "NO_COLOR=1", "PORT="+spare.URL[strings.LastIndex(spare.URL, ":")+1:])
			if output, err := shell.CombinedOutput(); err != nil || !regexp.MustCompile(guide.shows).Match(output) {
				t.Errorf("%v, and the output should show %s:\n%s", err, guide.shows, output)
			}
		})
	}
}
