package cli

import (
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// wantsColour follows no-color.org and force-color.org, in that order.
func wantsColour(stream any) bool {
	switch force := os.Getenv("FORCE_COLOR"); {
	case os.Getenv("NO_COLOR") != "" || force == "0":
		return false
	case force != "":
		return true
	case runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "":
		return false // the old console prints the codes
	}
	return isTerminal(stream) && os.Getenv("TERM") != "dumb"
}

// paint colours the verdict or label that a line starts with. It comes after
// diag.Printable, so these are the only escapes that reach a terminal.
func paint(text string) string {
	const red, green, yellow, cyan, faint = "1;31", "32", "33", "36", "2"
	labels := [][2]string{
		{"passed", green}, {"intact:", green}, {"failed", red}, {"error:", red}, {"refused:", red}, {"do not deploy:", red},
		{"  critical finding:", red}, {"CRITICAL", red}, {"inconclusive", yellow}, {"partial run:", yellow}, {"note:", yellow},
		{"hint:", cyan}, {"lift:", cyan},
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		for _, label := range labels {
			if rest, found := strings.CutPrefix(line, label[0]); found {
				line = "\x1b[" + label[1] + "m" + label[0] + "\x1b[0m" + rest
			}
		}
		if comment, whole := strings.CutSuffix(line, "\n"); whole && strings.HasPrefix(line, "# ") {
			line = "\x1b[" + faint + "m" + comment + "\x1b[0m\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
