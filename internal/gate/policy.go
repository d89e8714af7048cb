package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// Policy adds to what the gate demands by default. Its zero value adds nothing.
type Policy struct {
	Environment string `yaml:"environment"`
	Build       string `yaml:"build"`
	// Journeys must be in the evidence, by name or id.
	Journeys []string `yaml:"journeys"`
	// Paths and Clients must each have a verified journey.
	Paths     []PathName `yaml:"paths"`
	Clients   []string   `yaml:"clients"`
	MinTrials Trials     `yaml:"min_trials"`
	// Reliability is the least lower bound on each after arm's pass rate.
	// AgentReliability takes its place for journeys that an agent drives.
	Reliability      Rate `yaml:"reliability"`
	AgentReliability Rate `yaml:"agent_reliability"`
	// DurationMargin is how much slower than the before arm the after arm may be.
	DurationMargin *Margin `yaml:"duration_margin"`
	MaxAge         MaxAge  `yaml:"max_age"`
	// Scores are the least lower bounds of an assessment's readiness scores.
	Scores  map[ScoreName]Points `yaml:"scores"`
	Waivers []Waiver             `yaml:"waivers"`
}

// Waiver lets a deploy go ahead, for a time, although one journey is not verified.
type Waiver struct {
	Journey string    `yaml:"journey" config:"required" json:"journey"`
	Client  string    `yaml:"client" json:"client,omitempty"`
	Owner   string    `yaml:"owner" config:"required" json:"owner"`
	Reason  string    `yaml:"reason" config:"required" json:"reason"`
	Expires time.Time `yaml:"expires" config:"required" json:"expires"`
	// Findings are the kinds of critical finding that it covers; by default none.
	Findings []FindingName `yaml:"findings" json:"findings,omitempty"`
}

// PathName is a path, written with or without its @.
type PathName judge.Path

// UnmarshalText accepts only known paths.
func (p *PathName) UnmarshalText(text []byte) error {
	path, err := oneOf("path", strings.TrimPrefix(string(text), "@"), judge.AllPaths())
	*p = PathName(path)
	return err
}

// FindingName is a kind of finding.
type FindingName judge.FindingKind

// UnmarshalText accepts only known kinds.
func (f *FindingName) UnmarshalText(text []byte) error {
	kind, err := oneOf("finding", string(text), judge.FindingKinds())
	*f = FindingName(kind)
	return err
}

func oneOf[T ~string](what, word string, known []T) (T, error) {
	if lower := T(strings.ToLower(word)); slices.Contains(known, lower) {
		return lower, nil
	}
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return "", diag.New("unknown %s %q", what, word).WithHint("%s", diag.Suggest(word, names))
}

// Trials is a count of trials for each arm.
type Trials int

// UnmarshalText accepts a whole number from 1.
func (t *Trials) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if *t = Trials(n); err != nil || n < 1 {
		return fmt.Errorf("%q is not a number of trials", text)
	}
	return nil
}

// fraction reads 0.9 or 90%. A bare 90 is refused: it could mean either.
func fraction(text string) (float64, bool) {
	number, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		return value / 100, err == nil && value >= 0 && value <= 1e6
	}
	return value, err == nil && value >= 0 && value < 1
}

// Rate is a pass rate. It is below 1, which no number of trials can show.
type Rate float64

// UnmarshalText reads 0.9 or 90%.
func (r *Rate) UnmarshalText(text []byte) error {
	value, ok := fraction(string(text))
	if *r = Rate(value); !ok || value == 0 || value >= 1 {
		return diag.New("%q is not a rate above 0 and below 100%%", text).WithHint("write 90%% or 0.9")
	}
	return nil
}

// Margin is a share of the before arm's time.
type Margin float64

// UnmarshalText reads 0.1 or 10%.
func (m *Margin) UnmarshalText(text []byte) error {
	value, ok := fraction(string(text))
	if *m = Margin(value); !ok {
		return diag.New("%q is not a margin", text).WithHint("write 10%% or 0.1")
	}
	return nil
}

// MaxAge shortens the life of evidence.
type MaxAge time.Duration

// UnmarshalText reads an age of at most seven days.
func (m *MaxAge) UnmarshalText(text []byte) error {
	age, err := ParseAge(string(text))
	if *m = MaxAge(age); err == nil && (age == 0 || age > evidence.Validity) {
		return errors.New("max_age must be more than nothing and at most 7d: a policy can only shorten the life of evidence")
	}
	return err
}

// ParseAge reads a duration that may begin with days: 36h, 2d, 1d12h.
func ParseAge(text string) (time.Duration, error) {
	invalid := diag.New("%q is not a duration", text).WithHint("write 90m, 36h or 2d")
	rest := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	var days time.Duration
	if number, after, found := strings.Cut(rest, "d"); found {
		count, err := strconv.ParseFloat(number, 64)
		if err != nil || !(count >= 0 && count <= 10_000) {
			return 0, invalid
		}
		if days, rest = time.Duration(count*float64(24*time.Hour)), after; rest == "" {
			return days, nil
		}
	}
	age, err := time.ParseDuration(rest)
	if err != nil || age < 0 || days+age < 0 {
		return 0, invalid
	}
	return days + age, nil
}
