package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
)

// BinaryVariable names the environment variable that chooses the browser.
const BinaryVariable = "JOURNEYPROOF_BROWSER"

// Find returns the browser to start: the one named, else the one that
// BinaryVariable names, else the first one installed. It downloads nothing.
func Find(named string, headed bool) (string, error) {
	if named == "" {
		named = os.Getenv(BinaryVariable)
	}
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", diag.New("the browser %q cannot be started: %v", named, err).WithHint("name a Chromium or Chrome binary")
		}
		if headed && isShell(path) {
			return "", diag.New("%s cannot show a window", path).WithHint("use --headed with full Chromium or Chrome")
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil && (!headed || !isShell(path)) {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

// The headless shell comes first because it opens a context several times faster.
func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser",
		"google-chrome", "google-chrome-stable", "microsoft-edge",
	}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
			names = append(names, "/Applications/"+app+".app/Contents/MacOS/"+app)
		}
	case "windows":
		for _, program := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, folder := range []string{"LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"} {
				names = append(names, filepath.Join(os.Getenv(folder), program))
			}
		}
	}
	return names
}

func isShell(binary string) bool { return strings.Contains(filepath.Base(binary), "headless") }
