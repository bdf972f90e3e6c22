package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	maxBars   = 10
	barHeight = 38
)

// A chart has a bar for each of the signals that hold up the most pull requests.
type chart struct {
	Bars   []bar
	Height int
	// Omitted counts the signals that got no bar.
	Omitted int
}

// A bar's widths are percentages, so that it stretches while its text keeps its size.
type bar struct {
	choice
	Fix, Wait           int
	Top                 int
	FixWidth, WaitWidth string
}

func newChart(signals map[string]map[string]int, f filter) chart {
	var bars []bar
	for id, counts := range signals {
		link := choice{Value: id, URL: f.toggle(bySignal, id), Count: counts[fix] + counts[wait], Chosen: f[bySignal] == id}
		if link.Count > 0 {
			bars = append(bars, bar{choice: link, Fix: counts[fix], Wait: counts[wait]})
		}
	}
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	shown := bars[:min(len(bars), maxBars)]
	width := func(count int) string { return fmt.Sprintf("%.2f%%", 100*float64(count)/float64(shown[0].Count)) }
	for i, each := range shown {
		shown[i].Top, shown[i].FixWidth, shown[i].WaitWidth = i*barHeight, width(each.Fix), width(each.Wait)
	}
	return chart{Bars: shown, Height: len(shown) * barHeight, Omitted: len(bars) - len(shown)}
}
