package browser

import (
	"os"
	"path/filepath"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
)

// Download is a file that a page saved.
type Download struct {
	Name string
	// Path is where the content lies until the context is closed.
	Path     string
	guid     string
	complete bool
}

type downloads struct {
	downloadFolder string
	files          []*Download
}

func (c *Context) setUpDownloads() (err error) {
	params := cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: c.id, EventsEnabled: new(true)}
	if c.options.KeepDownloads {
		if c.downloadFolder, err = os.MkdirTemp("", "journeyproof-"); err != nil {
			return err
		}
		// The site's own name for the file never becomes a path.
		params.Behavior, params.DownloadPath = "allowAndName", c.downloadFolder
	}
	Send(c.browser.root, cdpbrowser.SetDownloadBehavior, params)
	return nil
}

func (c *Context) onDownload(method string, params []byte) {
	if method == cdpbrowser.DownloadWillBegin.Method {
		On(params, func(e cdpbrowser.EventDownloadWillBegin) {
			if f := c.frames[e.FrameID]; f != nil {
				f.loading, f.requested = false, time.Time{}
				c.files = append(c.files, &Download{Name: e.SuggestedFilename, Path: filepath.Join(c.downloadFolder, e.GUID), guid: e.GUID})
			}
		})
		return
	}
	On(params, func(e cdpbrowser.EventDownloadProgress) {
		for _, file := range c.files {
			if file.guid == e.GUID {
				file.complete = e.State == "completed"
			}
		}
	})
}

// Downloads returns the files that have arrived whole.
func (c *Context) Downloads() (complete []Download) {
	c.View(func() {
		for _, file := range c.files {
			if file.complete {
				complete = append(complete, *file)
			}
		}
	})
	return complete
}
