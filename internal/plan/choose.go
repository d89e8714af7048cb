package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/journey"
)

type selection struct {
	journeys []named
	// filters name only what did leave something out.
	filters  []string
	problems diag.List
}

func choose(options Options, vocabulary *journey.Vocabulary) *selection {
	s := &selection{}
	s.byPath(options, vocabulary)
	s.byTags(options.Tags)
	s.byID(options.Only)
	return s
}

// byPath reads the whole suite, so that a journey has the same ID however it is
// selected, and so that a part of the suite cannot pass for the whole.
func (s *selection) byPath(options Options, vocabulary *journey.Vocabulary) {
	fsys, paths := options.Project.FS, options.Paths
	if len(paths) == 0 {
		paths = []string{options.Project.Path(journey.Folder)}
	}
	sources, problems := journey.Find(fsys, paths)
	s.problems = problems
	asked := map[string]journey.Source{}
	for _, source := range sources {
		asked[source.File] = source
	}
	var suite []*journey.Journey
	selected, partial := map[*journey.Journey]bool{}, false
	for _, file := range suiteOf(options, sources) {
		journeys, problems := journey.Read(fsys, file, vocabulary)
		suite = append(suite, journeys...)
		source, ok := asked[file]
		if !ok {
			partial = true
			continue
		}
		kept, missing := source.Select(journeys)
		s.problems = append(append(s.problems, problems...), missing...)
		partial = partial || len(kept) < len(journeys)
		for _, j := range kept {
			selected[j] = true
		}
	}
	s.journeys = slices.DeleteFunc(name(suite), func(j named) bool { return !selected[j.Journey] })
	if partial {
		s.filters = append(s.filters, "paths: "+strings.Join(paths, " "))
	}
}

func (s *selection) keep(filter string, wanted func(named) bool) {
	before := len(s.journeys)
	if s.journeys = slices.DeleteFunc(s.journeys, func(j named) bool { return !wanted(j) }); len(s.journeys) < before {
		s.filters = append(s.filters, filter)
	}
}

func (s *selection) byTags(expression string) {
	filter, mentioned, err := journey.ParseTags(expression)
	if err != nil {
		s.problems, s.journeys = append(s.problems, diag.All(err)...), nil
		return
	}
	var known []string
	for _, j := range s.journeys {
		known = append(known, j.Tags...)
	}
	s.keep("tags: "+expression, func(j named) bool { return filter(j.Tags) })
	if len(s.journeys)+len(s.problems) > 0 {
		return
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	hint := "no journey has that combination of tags"
	if i := slices.IndexFunc(mentioned, func(tag string) bool { return !slices.Contains(known, tag) }); i >= 0 {
		hint = fmt.Sprintf("no journey has the tag %s; %s", mentioned[i], diag.Suggest(mentioned[i], known))
	}
	s.problems = diag.List{diag.New("nothing is selected by the tags %q", expression).WithHint("%s", hint)}
}

func (s *selection) byID(only []evidence.JourneyID) {
	if len(only) == 0 {
		return
	}
	wanted, found := map[evidence.JourneyID]bool{}, map[evidence.JourneyID]bool{}
	for _, id := range only {
		wanted[id] = true
	}
	var known []string
	for _, j := range s.journeys {
		known, found[j.id] = append(known, string(j.id)), true
	}
	s.keep(fmt.Sprintf("journeys: %d chosen by id", len(wanted)), func(j named) bool { return wanted[j.id] })
	if i := slices.IndexFunc(only, func(id evidence.JourneyID) bool { return !found[id] }); i >= 0 && len(s.problems) == 0 {
		s.problems = diag.List{diag.New("no selected journey has the id %q", only[i]).WithHint("%s", diag.Suggest(string(only[i]), known))}
	}
}
