package stats

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"pullgate/internal/finding"
	"pullgate/internal/rules/ledger"
)

// Schema is the version of a [Record]'s JSON.
const Schema = 1

// A Record sums up a period's merges. Its JSON is a stable format.
type Record struct {
	Schema int       `json:"schema"`
	Repo   string    `json:"repo"`
	Since  time.Time `json:"since"`
	// Merged counts the pull requests that were looked at.
	Merged int `json:"merged"`
	// Complete is false if the period has more of them, or if one is in Unread.
	Complete bool `json:"complete"`
	// Limited says that the period has more than were looked at.
	Limited bool `json:"limited"`

	Gates GateCounts `json:"gates"`
	// OverGate lists the merges over a gate that failed or was pending, or would have without shadow mode. The latest is first.
	OverGate []GateMerge `json:"over_gate"`

	// Overrides are in the same order.
	Overrides []Override `json:"overrides"`

	Findings Tally `json:"findings"`
	// ByAnalyser and ByLens split Findings, the largest part first.
	ByAnalyser []Tally `json:"by_analyser"`
	ByLens     []Tally `json:"by_lens"`

	Unread []UnreadMerge `json:"unread"`
	// Untrusted names accounts whose reviews or replies were left out, because pullgate is not known to run as them.
	Untrusted []string `json:"untrusted"`
}

// GateCounts counts merges by the state of their gate. The counts add up to [Record.Merged].
type GateCounts struct {
	Passing int `json:"passing"`
	Failing int `json:"failing"`
	Pending int `json:"pending"`
	Shadow  int `json:"shadow"`
	Absent  int `json:"absent"`
	Unknown int `json:"unknown"`
}

// A GateMerge is a merge over a gate that did not pass.
type GateMerge struct {
	Pull
	State GateState `json:"state"`
	// Reason is what the gate said.
	Reason string `json:"reason"`
}

// An UnreadMerge is a pull request that could not be read in full.
type UnreadMerge struct {
	Number int    `json:"number"`
	Error  string `json:"error"`
}

// A Tally counts findings by what had become of them at the merge.
type Tally struct {
	// Name is the analyser or the lens. It is "" for the total.
	Name  string `json:"name,omitempty"`
	Fixed int    `json:"fixed"`
	// Dismissed were set aside by a person, and Withdrawn by pullgate after a person's reply.
	Dismissed int `json:"dismissed"`
	Withdrawn int `json:"withdrawn"`
	// Open were neither, as far as the last review knew.
	Open int `json:"open"`
}

func (t Tally) total() int { return t.Fixed + t.Dismissed + t.Withdrawn + t.Open }

func (t Tally) with(entry ledger.Entry) Tally {
	switch {
	case entry.Fixed:
		t.Fixed++
	case entry.Dismissal == nil:
		t.Open++
	case entry.Dismissal.Kind == finding.Withdrawn:
		t.Withdrawn++
	default:
		t.Dismissed++
	}
	return t
}

// RecordOf sums up merges. Limited says that the period has more.
func RecordOf(repo string, since time.Time, merges []Merge, limited bool) *Record {
	r := &Record{Schema: Schema, Repo: repo, Since: since, Merged: len(merges), Limited: limited, OverGate: []GateMerge{}, Overrides: []Override{}, Unread: []UnreadMerge{}}
	gates, untrusted := map[GateState]int{}, map[string]bool{}
	analysers, lenses := map[string]Tally{}, map[string]Tally{}
	for _, merge := range slices.SortedFunc(slices.Values(merges), latestFirst) {
		gates[merge.gate]++
		if merge.gate == Failing || merge.gate == Pending || merge.gate == Shadowed {
			r.OverGate = append(r.OverGate, GateMerge{Pull: merge.Pull, State: merge.gate, Reason: merge.reason})
		}
		r.Overrides = append(r.Overrides, merge.overrides...)
		for _, entry := range merge.findings {
			analyser, lens := cmp.Or(entry.Finding.Source, "unknown"), cmp.Or(string(entry.Finding.Lens), "unknown")
			r.Findings, analysers[analyser], lenses[lens] = r.Findings.with(entry), analysers[analyser].with(entry), lenses[lens].with(entry)
		}
		for _, account := range merge.untrusted {
			untrusted[account.String()] = true
		}
		if merge.Err != nil {
			r.Unread = append(r.Unread, UnreadMerge{Number: merge.Number, Error: merge.Err.Error()})
		}
	}
	r.Gates = GateCounts{Passing: gates[Passing], Failing: gates[Failing], Pending: gates[Pending], Shadow: gates[Shadowed], Absent: gates[Absent], Unknown: gates[""]}
	r.ByAnalyser, r.ByLens = largestFirst(analysers), largestFirst(lenses)
	r.Untrusted = append([]string{}, slices.Sorted(maps.Keys(untrusted))...)
	r.Complete = !limited && len(r.Unread) == 0
	return r
}

func latestFirst(a, b Merge) int { return cmp.Or(b.MergedAt.Compare(a.MergedAt), b.Number-a.Number) }

func largestFirst(byName map[string]Tally) []Tally {
	tallies := []Tally{}
	for name, tally := range byName {
		tally.Name = name
		tallies = append(tallies, tally)
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(b.total()-a.total(), strings.Compare(a.Name, b.Name)) })
	return tallies
}
