package report

import (
	"fmt"
	"math"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/judge"
	"github.com/journeyproof/journeyproof/internal/stats"
)

// drawnPairs is how many lines one row of a plot can usefully hold.
const drawnPairs = 100

// plot compares the arms' times for one client and driver. Both axes are
// logarithmic, so that equal ratios have equal slopes in slow and fast journeys.
type plot struct {
	Lift          *judge.Lift
	Rows          []plotRow
	Times, Ratios axis
}

type plotRow struct {
	// ID is empty in the row for all tasks.
	ID   evidence.JourneyID
	Name string
	*judge.Measure
	// Pairs are times in milliseconds: before, then after.
	Pairs [][2]float64
}

// Medians is the row's times in words.
func (r plotRow) Medians() string { return Duration(r.Before) + " → " + Duration(r.After) }

// Ratio is the row's estimate in words.
func (r plotRow) Ratio() string { return ratioText(r.Estimate) }

// Spread is the row's interval in words.
func (r plotRow) Spread() string { return intervalText(r.Interval, ratioText) }

func ratioText(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func intervalText(interval *stats.Interval, format func(float64) string) string {
	if interval == nil {
		return ""
	}
	return fmt.Sprintf("%s to %s (%.0f%%)", format(interval.Low), format(interval.High), math.Floor(100*interval.Level+1e-6))
}

func (r Run) plots() (plots []plot) {
	for i := range r.Summary.Lift {
		lift := &r.Summary.Lift[i]
		if lift.Time == nil {
			continue
		}
		p := plot{Lift: lift, Times: axis{label: timeLabel}, Ratios: axis{label: func(x float64) string { return fmt.Sprintf("%g×", x) }}}
		p.Ratios.cover(1)
		for j := range r.Summary.Journeys {
			journey := &r.Summary.Journeys[j]
			if journey.Client == lift.Client && journey.Agent == (lift.Driver == judge.AgentDriven) && journey.Lift != nil && journey.Lift.Time != nil {
				p.add(plotRow{journey.ID, journey.Name, journey.Lift.Time, timesOf(r.Summary.Pairs(journey))})
			}
		}
		if lift.Time.N > 1 {
			p.add(plotRow{Name: fmt.Sprintf("All %d tasks", lift.Time.N), Measure: lift.Time})
		}
		plots = append(plots, p)
	}
	return plots
}

func timesOf(pairs []judge.Pair) (times [][2]float64) {
	for _, pair := range pairs {
		before, after := milliseconds(pair.Arms[0].Cost.Time), milliseconds(pair.Arms[1].Cost.Time)
		if pair.Passed() && before > 0 && after > 0 && len(times) < drawnPairs {
			times = append(times, [2]float64{before, after})
		}
	}
	return times
}

func (p *plot) add(row plotRow) {
	p.Rows = append(p.Rows, row)
	p.Times.cover(row.Before, row.After)
	for _, pair := range row.Pairs {
		p.Times.cover(pair[:]...)
	}
	p.Ratios.cover(row.Estimate)
	if row.Interval != nil {
		p.Ratios.cover(row.Interval.Low, row.Interval.High)
	}
}

func timeLabel(ms float64) string {
	if ms >= 1000 {
		return fmt.Sprintf("%g s", ms/1000)
	}
	return fmt.Sprintf("%g ms", ms)
}

// axis is a logarithmic scale that grows to cover its values.
type axis struct {
	low, high float64
	label     func(float64) string
}

// Tick is a labelled place on an axis.
type Tick struct{ At, Label string }

// smallest stands in for a value that was rounded to zero.
const smallest = 1e-6

func (a *axis) cover(values ...float64) {
	const margin = 1.5
	for _, value := range values {
		value = max(value, smallest)
		if a.low == 0 || value/margin < a.low {
			a.low = value / margin
		}
		a.high = max(a.high, value*margin)
	}
}

// At places a value, as a share of the width.
func (a axis) At(value float64) string {
	return fmt.Sprintf("%.1f%%", 100*math.Log(max(value, smallest)/a.low)/math.Log(a.high/a.low))
}

// Ticks are a few round values, as many as fit a phone.
func (a axis) Ticks() (ticks []Tick) {
	steps := []float64{1}
	if decades := math.Log10(a.high / a.low); decades < 1.3 {
		steps = []float64{1, 2, 5}
	} else if decades < 2.2 {
		steps = []float64{1, 3}
	}
	for power := int(math.Floor(math.Log10(a.low))); math.Pow10(power) < a.high; power++ {
		for _, step := range steps {
			if value := step * math.Pow10(max(power, 0)) / math.Pow10(max(-power, 0)); value > a.low*1.1 && value < a.high/1.1 {
				ticks = append(ticks, Tick{a.At(value), a.label(value)})
			}
		}
	}
	return ticks
}
