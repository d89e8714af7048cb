package score

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// The files of an assessment's bundle, beside summary.json and the seal.
const (
	requestFile   = "request.json"
	siteFile      = "site.json"
	pageFile      = "pages/%d.json"
	resourceFile  = "resources/%d.json"
	journeysDir   = "journeys/%d"
	WorksheetFile = "worksheet.yaml"
)

type storedRequest struct {
	Request
	// Journeys describes the bundles that are copied whole under journeys/.
	Journeys []storedEvidence `json:"journeys,omitempty"`
}

type storedEvidence struct {
	Name    string `json:"name"`
	Trusted bool   `json:"trusted,omitempty"`
}

// Offer reads a bundle of journeys into the input, or sets it aside with the
// reason. With keys, one of them must have signed it. It reports a bundle that
// cannot be believed, as opposed to one that is merely old or about another site.
func (in *Input) Offer(name, dir string, keys []ed25519.PublicKey) (refused bool, err error) {
	e, err := openEvidence(name, dir, func(seal bundle.Seal) bool { return seal.SignedBy(keys) })
	damaged, isDamaged := errors.AsType[*bundle.Damaged](err)
	switch {
	case isDamaged:
		in.SetAside = append(in.SetAside, Source{Name: name, Unused: "it is not intact: " + damaged.Error()})
	case err != nil:
		return false, err
	case len(keys) > 0 && !e.trusted:
		in.SetAside = append(in.SetAside, e.setAside("no trusted key signed it"))
	default:
		if !slices.ContainsFunc(in.Evidence, func(other *Evidence) bool { return other.seal.Digest == e.seal.Digest }) {
			in.Evidence = append(in.Evidence, e)
		}
		return false, nil
	}
	return true, nil
}

// Narrow sets aside the evidence for which reason gives one.
func (in *Input) Narrow(reason func(build string, seal bundle.Seal) string) {
	in.Evidence = slices.DeleteFunc(slices.Clone(in.Evidence), func(e *Evidence) bool {
		why := reason(e.source.Build, e.seal)
		if why != "" {
			in.SetAside = append(in.SetAside, e.setAside(why))
		}
		return why != ""
	})
}

// Store redacts the input and writes it into a bundle, with a copy of the evidence that counts.
func Store(out *bundle.Writer, in Input) error {
	stored := storedRequest{Request: in.Request}
	for i, source := range in.journeys(in.AssessedAt).sources[:len(in.Evidence)] {
		if source.Unused != "" {
			stored.SetAside = append(stored.SetAside, source)
			continue
		}
		e := in.Evidence[i]
		stored.Journeys = append(stored.Journeys, storedEvidence{source.Name, e.trusted})
		if err := os.CopyFS(filepath.Join(out.Dir, fmt.Sprintf(journeysDir, len(stored.Journeys))), os.DirFS(e.dir)); err != nil {
			return err
		}
	}
	site := *in.Site
	site.Pages, site.Resources = nil, nil
	return errors.Join(
		out.Record(requestFile, &stored), out.Record(siteFile, &site),
		storeEach(out, pageFile, in.Site.Pages), storeEach(out, resourceFile, in.Site.Resources))
}

func storeEach[T any](out *bundle.Writer, name string, records []T) error {
	for i := range records {
		if err := out.Record(fmt.Sprintf(name, i+1), &records[i]); err != nil {
			return err
		}
	}
	return nil
}

func loadEach[T any](r *bundle.Reader, name string) (records []T, err error) {
	for i := 1; r.Has(fmt.Sprintf(name, i)); i++ {
		var record T
		if err := r.ReadJSON(fmt.Sprintf(name, i), &record); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Load reads what Store wrote.
func Load(r *bundle.Reader) (Input, error) {
	if r.Run.Kind != evidence.KindAssessment {
		return Input{}, diag.At(diag.Pos{File: r.Dir}, "this bundle holds no assessment: its kind is %q", r.Run.Kind)
	}
	var stored storedRequest
	var pagesErr, resourcesErr error
	site := new(evidence.Site)
	site.Pages, pagesErr = loadEach[evidence.Page](r, pageFile)
	site.Resources, resourcesErr = loadEach[evidence.Resource](r, resourceFile)
	if err := errors.Join(r.ReadJSON(requestFile, &stored), r.ReadJSON(siteFile, site), pagesErr, resourcesErr); err != nil {
		return Input{}, err
	}
	if len(site.Pages) == 0 || site.GatheredAt.After(stored.AssessedAt) {
		return Input{}, &bundle.Damaged{Problems: []string{"it has no page that was gathered before it was assessed"}}
	}
	if stored.Review != nil {
		if err := stored.Review.Validate(); err != nil {
			return Input{}, &bundle.Damaged{Problems: []string{requestFile + ": " + err.Error()}}
		}
	}
	in := Input{Request: stored.Request, Site: site}
	for i, journeys := range stored.Journeys {
		e, err := openEvidence(journeys.Name, filepath.Join(r.Dir, fmt.Sprintf(journeysDir, i+1)), func(bundle.Seal) bool { return journeys.Trusted })
		if err != nil {
			return Input{}, &bundle.Damaged{Problems: []string{fmt.Sprintf(journeysDir+": %v", i+1, err)}}
		}
		in.Evidence = append(in.Evidence, e)
	}
	return in, nil
}

// Open reads a sealed assessment's input.
func Open(dir string) (Input, error) {
	r, _, err := bundle.OpenSealed(dir)
	if err != nil {
		return Input{}, err
	}
	defer r.Close()
	return Load(r)
}

// Verify computes a sealed assessment again, as of its own date, and checks that
// its summary says the same. A bundle that fails gives a *bundle.Damaged.
func Verify(dir string) (Input, *Assessment, error) {
	r, _, err := bundle.OpenSealed(dir)
	if err != nil {
		return Input{}, nil, err
	}
	defer r.Close()
	in, err := Load(r)
	if err != nil {
		return in, nil, err
	}
	var stated Assessment
	if err := r.ReadJSON(bundle.SummaryFile, &stated); err != nil {
		return in, nil, err
	}
	computed := Assess(in, in.AssessedAt)
	if stated.Methodology != computed.Methodology {
		return in, nil, &bundle.Damaged{Problems: []string{fmt.Sprintf("%s follows methodology %v, and this journeyproof knows %v", bundle.SummaryFile, stated.Methodology, computed.Methodology)}}
	}
	if err := judge.CheckClaims(stated.claims(), computed.claims()); err != nil {
		return in, nil, err
	}
	return in, computed, nil
}

// claims is an assessment's states and numbers, without the wording that releases may improve.
func (a *Assessment) claims() []byte {
	claims := map[string]string{
		"site": fmt.Sprint(a.URL, a.GatheredAt.Unix(), a.AssessedAt.Unix(), len(a.Sample.Pages)), "critical failures": fmt.Sprint(len(a.Critical)),
		"checklist": fmt.Sprintf("%s: %.1f to %.1f", a.Checklist.Version, a.Checklist.Points, a.Checklist.High), "decision": a.Decision.String(),
	}
	for name, score := range a.Scores {
		claims[name] = fmt.Sprintf("%s: %.4f to %.4f, coverage %.4f", score.Label, score.Low, score.High, score.Coverage)
		if score.Score != nil {
			claims[name] += fmt.Sprintf(", score %.4f", *score.Score)
		}
		for id, c := range score.Criteria {
			claims[name+"/"+id] = fmt.Sprint(c.State, " ", c.Weight, " ", c.Basis, " ", c.ExpiresAt.Unix())
		}
	}
	for _, question := range a.Decision.Questions {
		claims[fmt.Sprint("question ", question.Number)] = string(question.State)
	}
	for _, category := range a.Checklist.Categories {
		for _, item := range category.Items {
			claims["checklist/"+item.ID] = string(item.State)
		}
	}
	for _, card := range a.Integrations {
		claims["integration/"+card.ID] = string(card.State)
	}
	encoded, _ := json.Marshal(claims)
	return encoded
}
