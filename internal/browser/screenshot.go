package browser

import (
	"context"

	"github.com/chromedp/cdproto/page"
)

// Screenshot returns a JPEG of the viewport. Password fields, and elements whose
// text isSecret, are blacked out; if that cannot be done there is no picture.
func (p *Page) Screenshot(ctx context.Context, isSecret func(text string) bool) ([]byte, error) {
	for _, f := range p.Frames() {
		masked, err := f.mask(ctx, isSecret)
		if err != nil && (f == p.main || !isTransient(err)) {
			return nil, p.explain(err)
		}
		if masked {
			defer f.call(ctx, "mask", nil, true) //nolint:errcheck // a mask left behind hides nothing from locators
		}
	}
	shot, err := await(ctx, p.context, Send(p.session, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(60)), OptimizeForSpeed: new(true),
	}))
	return shot.Data, p.explain(err)
}

func (f *Frame) mask(ctx context.Context, isSecret func(string) bool) (masked bool, err error) {
	if err := f.adoptClosedRoots(ctx); err != nil && !isRefusal(err) {
		return false, err
	}
	texts, err := ask[[]*string](ctx, f, "maskable", nil)
	var secret []int
	for i, text := range texts {
		if text == nil || (*text != "" && isSecret(*text)) {
			secret = append(secret, i)
		}
	}
	if secret == nil {
		return false, err
	}
	_, err = f.call(ctx, "mask", secret, true)
	return true, err
}
