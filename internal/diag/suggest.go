package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	maxListed   = 12
	maxCompared = 200 // bytes; longer input is not a typo of anything
)

// Closest returns the known name that word is most likely a typo of.
func Closest(word string, known []string) (string, bool) {
	if len(word) > maxCompared {
		return "", false
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, name := range slices.Sorted(slices.Values(known)) {
		distance := differ.DiffLevenshtein(differ.DiffMain(strings.ToLower(word), strings.ToLower(name), false))
		if distance < bestDistance && distance < len(name) {
			best, bestDistance = name, distance
		}
	}
	return best, best != ""
}

// Suggest words a hint for an unknown name: the nearest known one, or else the choices.
func Suggest(word string, known []string) string {
	if name, ok := Closest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	if len(known) == 0 {
		return "none is defined"
	}
	names := slices.Sorted(slices.Values(known))
	if len(names) > maxListed {
		names = append(names[:maxListed], "…")
	}
	return "choose from " + strings.Join(names, ", ")
}
