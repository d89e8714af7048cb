package trial

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

const (
	// pictureTimeout bounds a screenshot of a page that may be hanging.
	pictureTimeout = 3 * time.Second
	// afterFailure is how long a failed trial waits for what is still under way, to see its effect.
	afterFailure = time.Second
)

// End lets the site finish, checks exact assertions again, closes the
// browser's contexts and returns the record.
func (t *Trial) End(ctx context.Context) *evidence.Trial {
	if t.step != nil && ctx.Err() == nil {
		passed := !t.stopped
		if t.spec.Pictures == AtEnd && passed || t.spec.Pictures >= OnFailure && !passed {
			t.takePicture(ctx)
		}
		if t.started() {
			t.finalReading(ctx)
		}
		if t.stopped && t.spec.Pictures == OnFailure && passed {
			t.takePicture(ctx)
		}
	}
	if broken := cmp.Or(t.broken(), interruption(ctx)); broken != nil && !t.stopped {
		t.record.Broken = broken.Error()
	}
	t.collect()
	t.record.Duration, t.record.StartedAt = t.now(), t.record.StartedAt.UTC()
	t.showFailure(ctx)
	for _, v := range t.all {
		v.Close()
	}
	return &t.record
}

// showFailure comes once the record is complete, so that what a person then does in the browser is no part of it.
func (t *Trial) showFailure(ctx context.Context) {
	at := slices.IndexFunc(t.record.Steps, func(s evidence.Step) bool { return s.Status == evidence.Failed || s.Status == evidence.Errored })
	if at >= 0 && t.shared.OnFailure != nil && t.visitor != nil {
		step := t.record.Steps[at]
		t.shared.Vault.Scrub(&step)
		t.shared.OnFailure(ctx, step)
	}
}

func (t *Trial) finalReading(ctx context.Context) {
	passed, patience := !t.stopped, t.shared.Timeout
	if !passed {
		patience = min(patience, afterFailure)
	}
	t.isSettled = false
	unsettled := t.settleWithin(ctx, patience)
	if unsettled == nil {
		unsettled = t.runTimers(ctx, patience)
	}
	moments := []evidence.Moment{evidence.End}
	if t.declined {
		moments = append(moments, evidence.AfterDecline)
	}
	t.fresh = false
	if err := t.read(ctx, moments...); err != nil {
		if passed {
			t.record.Broken = err.Error()
		}
		return
	}
	if passed {
		t.recheck(ctx, unsettled)
		t.findOwners(ctx)
	}
}

// runTimers brings forward any write that a page has put off.
func (t *Trial) runTimers(ctx context.Context, patience time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, v := range t.all {
		if err := v.FastForward(limited); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return t.settleRequests(ctx, patience)
}

func (t *Trial) takePicture(ctx context.Context) {
	if t.visitor == nil || !t.visitor.hasPage() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, pictureTimeout)
	defer cancel()
	// A page that is blocked or hanging gives no picture, and the step's message says why.
	image, err := t.visitor.Page().Screenshot(ctx, func(text string) bool { return t.shared.Vault.Redact(text) != text })
	if err == nil {
		t.record.Screenshots = append(t.record.Screenshots, evidence.Screenshot{Step: t.step.Step, Image: image})
	}
}

// collect copies what the contexts observed into the record.
func (t *Trial) collect() {
	record := &t.record
	for _, v := range t.all {
		if v.name != "" {
			record.Identities = append(record.Identities, v.name)
		}
		for _, tool := range v.Seen() {
			if !slices.ContainsFunc(record.Tools, func(other evidence.Tool) bool { return other.Name == tool.Name }) {
				record.Tools = append(record.Tools, tool)
			}
		}
		requests, omittedRequests := v.Requests()
		for _, request := range requests {
			if !request.Idle || request.Writes() {
				record.Requests = append(record.Requests, t.requestRecord(v, request))
			}
		}
		messages, omittedMessages := v.Errors()
		for _, message := range messages {
			record.Console = append(record.Console, evidence.Message{At: message.At.Sub(record.StartedAt), Text: message.Text, URL: message.URL})
		}
		record.Omitted += omittedRequests + omittedMessages
	}
	slices.SortStableFunc(record.Requests, func(a, b evidence.Request) int { return cmp.Compare(a.At, b.At) })
	for _, c := range t.calls {
		record.Calls = append(record.Calls, c.record())
	}
	t.collectFaults()
}

func (t *Trial) requestRecord(v *visitor, r browser.Request) evidence.Request {
	at := r.Started.Sub(t.record.StartedAt)
	ran := t.record.Steps[:t.position+1]
	during := max(0, sort.Search(len(ran), func(i int) bool { return ran[i].At > at })-1)
	if r.Ended.IsZero() {
		r.Ended = time.Now()
	}
	return evidence.Request{
		Step: ran[during].Step, Identity: v.name, Method: r.Method, URL: r.URL, Type: r.Type,
		Status: r.Status, MIME: r.MIME, Protocol: r.Protocol, Bytes: r.Bytes, At: at, Duration: r.Ended.Sub(r.Started),
		Failure: r.Failure, Cached: r.Cached, Blocked: r.Blocked, Fault: kindOf(r.Fault),
	}
}

func interruption(ctx context.Context) error {
	if ctx.Err() != nil {
		return errors.New("the run was interrupted")
	}
	return nil
}
