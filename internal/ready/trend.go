package ready

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/render"
)

// A Trend says how often merges went against the verdict. Its JSON is a stable format.
type Trend struct {
	Schema int       `json:"schema"`
	Repo   string    `json:"repo"`
	Since  time.Time `json:"since"`
	Merged int       `json:"merged"`
	// These four add up to Merged. Unjudged had no verdict on the commit that was merged.
	OverMerge int `json:"over_merge"`
	OverWait  int `json:"over_wait"`
	OverFix   int `json:"over_fix"`
	Unjudged  int `json:"unjudged"`
	// Overridden counts the signals that warned or failed then, the most often first.
	Overridden []SignalCount `json:"overridden"`
}

// A SignalCount is how many merges went ahead while a signal warned or failed.
type SignalCount struct {
	Signal string `json:"signal"`
	Count  int    `json:"count"`
}

// A LastVerdict is the last verdict before a merge. The zero LastVerdict is none.
type LastVerdict struct {
	Verdict Verdict
	Signals []string
}

// UnmetSignals returns the ids of the signals that warn or fail.
func (r *Result) UnmetSignals() []string {
	var ids []string
	for _, signal := range r.Signals {
		if !signal.isClear() {
			ids = append(ids, signal.ID)
		}
	}
	return ids
}

// TrendOf sums up a period's merges.
func TrendOf(repo string, since time.Time, merges []LastVerdict) *Trend {
	verdicts, signals := map[Verdict]int{}, map[string]int{}
	for _, merge := range merges {
		verdicts[merge.Verdict]++
		for _, id := range merge.Signals {
			signals[id]++
		}
	}
	trend := &Trend{Schema: Schema, Repo: repo, Since: since, Merged: len(merges), OverMerge: verdicts[Merge], OverWait: verdicts[Wait], OverFix: verdicts[Fix], Overridden: []SignalCount{}}
	trend.Unjudged = trend.Merged - trend.OverMerge - trend.OverWait - trend.OverFix
	for _, id := range slices.SortedFunc(maps.Keys(signals), func(a, b string) int { return cmp.Or(signals[b]-signals[a], strings.Compare(a, b)) }) {
		trend.Overridden = append(trend.Overridden, SignalCount{Signal: id, Count: signals[id]})
	}
	return trend
}

// Text returns the trend for a terminal.
func (t *Trend) Text(term render.Terminal) string {
	return t.lines(func(text string) string { return term.Paint(render.Bold, render.Line(text)) }, "  %5d  %s\n", render.Line)
}

// Markdown returns the trend as two lists.
func (t *Trend) Markdown() string {
	return t.lines(func(text string) string { return "## " + render.Markdown(text) + "\n" }, "- %d %s\n", render.Markdown)
}

func (t *Trend) lines(heading func(string) string, row string, escape func(string) string) string {
	var page strings.Builder
	page.WriteString(heading(fmt.Sprintf("%s: %s merged since %s", t.Repo, render.Count(t.Merged, "pull request"), t.Since.Format(time.DateOnly))) + "\n")
	fmt.Fprintf(&page, row, t.OverMerge, "on a MERGE")
	fmt.Fprintf(&page, row, t.OverWait, "over a WAIT")
	fmt.Fprintf(&page, row, t.OverFix, "over a FIX")
	fmt.Fprintf(&page, row, t.Unjudged, "with no verdict from this machine on the merged commit")
	if len(t.Overridden) > 0 {
		page.WriteString("\n" + heading("Overridden most") + "\n")
	}
	for _, override := range t.Overridden {
		fmt.Fprintf(&page, row, override.Count, escape(override.Signal))
	}
	return page.String()
}
