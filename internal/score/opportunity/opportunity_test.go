package opportunity

import (
	"math/big"
	"testing"

	"github.com/journeyproof/journeyproof/internal/score/checklist"
)

func TestAHalfRoundsUp(t *testing.T) {
	if got := combine(1, 97, 100); got.Opportunity != 45 || got.Band != StrongCandidate {
		t.Errorf("44.5 became %+v", got)
	}
}

func TestEveryInputAgreesWithExactFractions(t *testing.T) {
	for _, gap := range []int{35, 100} {
		for workflow := range 101 {
			for friction := range 101 {
				sum := big.NewRat(1, 2)
				sum.Add(sum, big.NewRat(int64(11*workflow), 20)).Add(sum, big.NewRat(int64(7*friction), 20)).Add(sum, big.NewRat(int64(gap), 10))
				if want := new(big.Int).Div(sum.Num(), sum.Denom()).Int64(); int64(combine(workflow, friction, gap).Opportunity) != want {
					t.Fatalf("%d, %d, %d: want %d", workflow, friction, gap, want)
				}
			}
		}
	}
}

func TestBands(t *testing.T) {
	for score, want := range map[int]Band{0: LowInteraction, 19: LowInteraction, 20: Foundation, 44: Foundation, 45: StrongCandidate, 69: StrongCandidate, 70: HighLeverage, 100: HighLeverage} {
		if got := combine(score, score, score); got.Band != want {
			t.Errorf("%+v", got)
		}
	}
}

func TestScore(t *testing.T) {
	for signals, want := range map[Signals]Score{
		{2, 1, 3, 80, false}:  {42, 20, 100, 40, Foundation},
		{0, 0, 99, 100, true}: {100, 0, 35, 59, StrongCandidate},
	} {
		if got := signals.Score(); got != want {
			t.Errorf("%+v: got %+v", signals, got)
		}
	}
}

func TestDenseRanks(t *testing.T) {
	d := Distribution{100: 1, 80: 5, 79: 1, 0: 2}
	for score, want := range map[int]int{100: 1, 80: 2, 79: 3, 0: 4} {
		if got := d.DenseRank(score); got != want {
			t.Errorf("score %d has rank %d", score, got)
		}
	}
}

func measure(source string) Signals {
	var survey checklist.Survey
	survey.Read(checklist.Page{Source: source})
	return Measure(&survey)
}

func TestActionCandidates(t *testing.T) {
	for source, want := range map[string]int{
		`<button>Add to cart</button><button>Add to cart</button><a href=/c>Checkout</a>`: 1,
		`<a href=/a>Sign in</a><a href=/b>Sign-up</a><input type=search>`:                 3,
		`<a href="/pl/login/?next=1">Zaloguj</a><button>Réserver</button>`:                2,
		`<a href=/n>Why you should never buy a kettle</a><a href=/f>Facebook</a>`:         0,
		`<label>Contact name<input></label><button hidden>Buy</button>`:                   0,
	} {
		if got := measure(source).ActionCandidates; got != want {
			t.Errorf("%s: %d", source, got)
		}
	}
}

// These figures belong to Method (46 of 67 weights pass). If a change to the checks moves them, give Method a new number.
func TestSignalsArePinnedToTheMethod(t *testing.T) {
	const page = `<header><nav aria-label=Main><a href=/login>Sign in</a></nav></header><h1>Shop</h1>
		<form toolname=search><input name=q placeholder=Search><button>Go</button></form><img src=a.png>`
	if got, want := measure(page), (Signals{2, 1, 2, 69, true}); got != want || checklist.Version != "journeyproof-checklist-1" {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
