package browser

import (
	"errors"
	"fmt"
)

// Errors that say nothing about the site.
var (
	ErrNotInstalled = errors.New("no Chromium or Chrome was found; install one (on Debian: sudo apt-get install chromium chromium-headless-shell), or name it with --browser or " + BinaryVariable)
	ErrBrowserGone  = errors.New("the browser exited")
	ErrCrashed      = errors.New("the page's process crashed")
)

var errDetached = errors.New("the tab or frame was closed")

// Failure is something that the site did, or did not do. Every other error from
// this package means that the site could not be tested.
type Failure struct {
	Message string
	Details []string
}

func (f *Failure) Error() string { return f.Message }

// Failf returns a Failure.
func Failf(format string, args ...any) *Failure {
	return &Failure{Message: fmt.Sprintf(format, args...)}
}

// With adds lines of detail and returns f.
func (f *Failure) With(details ...string) *Failure {
	f.Details = append(f.Details, details...)
	return f
}
