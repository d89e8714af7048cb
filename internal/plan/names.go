package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
)

const maxSlug = 60

type named struct {
	*journey.Journey
	title    string
	id, task evidence.JourneyID
}

// claim is a wish for an ID, by a journey or by an outline as a whole.
type claim struct {
	slug, file string
	id         evidence.JourneyID
}

// name gives each journey and each outline an ID that no other has.
func name(journeys []*journey.Journey) []named {
	all := make([]named, len(journeys))
	var claims []*claim
	own, tasks := make([]*claim, len(journeys)), map[diag.Pos]*claim{}
	for i, j := range journeys {
		all[i] = named{Journey: j, title: cmp.Or(j.Name, j.Feature, "Journey")}
		if j.Example != nil {
			if outline := scenarioOf(j); tasks[outline] == nil {
				tasks[outline] = &claim{slug: slug(cmp.Or(j.Scenario, j.Feature)), file: j.Pos.File}
				claims = append(claims, tasks[outline])
			}
			if j.Name == j.Scenario {
				all[i].title += " (" + diag.Clip(strings.Join(j.Example, ", "), maxSlug) + ")"
			}
		}
		own[i] = &claim{slug: slug(all[i].title), file: j.Pos.File}
		claims = append(claims, own[i])
	}
	settle(claims)
	for i, j := range journeys {
		all[i].id, all[i].task = own[i].id, cmp.Or(tasks[scenarioOf(j)], own[i]).id
	}
	return all
}

func scenarioOf(j *journey.Journey) diag.Pos { return diag.Pos{File: j.Pos.File, Line: j.ScenarioLine} }

// settle puts the file's name before a slug that several files want, and then
// numbers what is still wanted twice.
func settle(claims []*claim) {
	firstFile, contested := map[string]string{}, map[string]bool{}
	for _, c := range claims {
		firstFile[c.slug] = cmp.Or(firstFile[c.slug], c.file)
		contested[c.slug] = contested[c.slug] || firstFile[c.slug] != c.file
	}
	taken := map[string]bool{}
	for _, c := range claims {
		if contested[c.slug] {
			c.slug = slug(strings.TrimSuffix(path.Base(c.file), path.Ext(c.file))) + "-" + c.slug
		}
		taken[c.slug] = true
	}
	last := map[string]int{}
	for _, c := range claims {
		id := c.slug
		if last[c.slug] == 0 {
			last[c.slug] = 1
		} else {
			for taken[id] {
				last[c.slug]++
				id = fmt.Sprintf("%s-%d", c.slug, last[c.slug])
			}
		}
		taken[id], c.id = true, evidence.JourneyID(id)
	}
}

// slug keeps ASCII letters and digits. A hash stands in for whatever else tells names apart.
func slug(name string) string {
	lossy := false
	ascii := strings.Map(func(r rune) rune {
		switch {
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return unicode.ToLower(r)
		case unicode.IsMark(r) || r == '\'' || r == '’':
			return -1
		}
		lossy = lossy || unicode.IsLetter(r) || unicode.IsDigit(r)
		return ' '
	}, norm.NFKD.String(name))
	text := strings.Join(strings.Fields(ascii), "-")
	if !lossy && len(text) <= maxSlug {
		return cmp.Or(text, "journey")
	}
	hash := sha256.Sum256([]byte(norm.NFC.String(name)))
	return fmt.Sprintf("%s-%x", cmp.Or(strings.TrimRight(text[:min(len(text), maxSlug)], "-"), "journey"), hash[:4])
}
