package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/ready"
	"pullgate/internal/ready/inbox"
	"pullgate/internal/rules/override"
)

// A Source is the last known state of the open pull requests.
type Source interface {
	Listing(ctx context.Context) (Listing, error)
	// Result returns the JSON of one's last [ready.Result], or fs.ErrNotExist.
	Result(ctx context.Context, repo string, number int) (json.RawMessage, error)
}

// A Listing is the open pull requests that the server knows of.
type Listing struct {
	// Entries are in any order. The dashboard may change them.
	Entries []Entry
	// Notices say why some may be missing or out of date.
	Notices []string
}

// An Entry is what the list shows of one pull request. Its JSON is stored.
// One with an Error counts as unknown, whatever its Verdict. One with neither has only been listed.
type Entry struct {
	Repo       string
	Number     int
	Title, URL string
	Author     string
	Verdict    ready.Verdict
	OnlyAdvice bool
	Who        []ready.Who
	// Turns are those of the people and teams that it waits for, and Since is when the present wait began.
	Turns    []inbox.Turn
	Since    time.Time
	Priority inbox.Priority `json:",omitzero"`
	Reason   string
	// Holding has the ids of the signals behind the verdict.
	Holding []string
	// Overrides are those that waive a signal or a requirement at this head.
	Overrides []override.Override `json:",omitempty"`
	Error     string
	// Unpublished is why the forge does not show the verdict.
	Unpublished string
	// Shadow says that the gate passes whatever the verdict.
	Shadow    bool
	UpdatedAt time.Time

	Head, Base string `json:"-"`
	// Outdated says that the pull request is known to have changed since this verdict.
	Outdated bool `json:"-"`
	// HeldBy is the number of another pull request with the same head, which keeps the gate from passing.
	HeldBy int `json:"-"`
	// Step is what the person whom the list is narrowed to should do.
	Step string `json:"-"`
}

// EntryOf sums up a result that was judged at a time.
func EntryOf(result *ready.Result, judged time.Time) Entry {
	entry := Entry{
		Repo: result.Repo, Number: result.Number, Title: result.Title, URL: result.URL, UpdatedAt: judged,
		Verdict: result.Verdict, OnlyAdvice: result.OnlyAdvice(), Who: result.MustAct(), Reason: result.Reason,
		Author: result.Author, Since: result.WaitingSince, Overrides: result.Overrides,
	}
	for _, signal := range result.Signals {
		if signal.Status == ready.Fail || result.Verdict != ready.Fix && !isClear(signal) {
			entry.Holding = append(entry.Holding, signal.ID)
		}
	}
	return entry
}

// SetTurns says whom a judged pull request waits for. The server does not know everyone who may merge,
// so one that passes is the turn of the writers who are at hand: its approvers, and its author unless it is from a fork.
func (e *Entry) SetTurns(pull *pr.Snapshot, result *ready.Result, config policy.Inbox) {
	e.Turns, e.Priority = inbox.Turns(pull, result), inbox.PriorityOf(result.Labels, config)
	if !inbox.Passes(result) {
		return
	}
	var writers []pr.Actor
	if !pull.Fork {
		writers = append(writers, pull.Author)
	}
	reviews, _ := pull.Reviews.Get()
	for _, review := range reviews {
		if review.Writer && review.State == pr.Approved {
			writers = append(writers, review.Author)
		}
	}
	for _, writer := range writers {
		if _, has := inbox.TurnOf(e.Turns, writer, false); !has && !writer.Bot && writer.Login != "" {
			e.Turns = append(e.Turns, inbox.MergeTurn(result, writer.Login))
		}
	}
}

// People returns the names of those whose turn it is.
func (e *Entry) People() (names []string) {
	for _, turn := range e.Turns {
		if turn.Name != "" {
			names = append(names, turn.Name)
		}
	}
	return names
}

func isClear(signal ready.Signal) bool {
	return signal.Status == ready.Pass || signal.Status == ready.Skip
}

// The states of an entry, as addresses and style sheets name them.
const (
	merge   = "merge"
	fix     = "fix"
	wait    = "wait"
	unknown = "unknown"
)

// states is in the order of the list: what is closest to done comes first.
func states() []string { return []string{merge, wait, fix, unknown} }

// State is the verdict in lower case, or "unknown". A pass that is out of date is unknown.
func (e *Entry) State() string {
	switch {
	case e.Error != "", e.Outdated && e.passes():
	case e.Verdict == ready.Merge:
		return merge
	case e.Verdict == ready.Fix:
		return fix
	case e.Verdict == ready.Wait:
		return wait
	}
	return unknown
}

// Path is the address of the entry's own page.
func (e *Entry) Path() string {
	return (&url.URL{Path: path.Join("/pulls", e.Repo, strconv.Itoa(e.Number))}).String()
}

// holding leaves out what an older result said of a pull request that is now unknown.
func (e *Entry) holding() []string {
	if e.State() == unknown {
		return nil
	}
	return e.Holding
}

// Judged reports whether the server has tried to judge it.
func (e *Entry) Judged() bool { return e.Verdict != "" || e.Error != "" }

func (e *Entry) passes() bool { return e.Error == "" && (e.Verdict == ready.Merge || e.OnlyAdvice) }

// sharedHead stands in for a signal's id, where the gate is held by another pull request.
const sharedHead = "shared head"

// markSharedHeads changes a pass to what the gate shows. A result is published
// on a commit, so pull requests with the same head all get the worst one.
func markSharedHeads(entries []Entry) {
	blocking := map[[2]string]*Entry{}
	for i := range entries {
		entry := &entries[i]
		head := [2]string{entry.Repo, entry.Head}
		if entry.Head != "" && entry.Judged() && !entry.passes() && (blocking[head] == nil || entry.State() == fix) {
			blocking[head] = entry
		}
	}
	for i := range entries {
		entry := &entries[i]
		if other := blocking[[2]string{entry.Repo, entry.Head}]; other != nil && entry.passes() {
			entry.Verdict, entry.OnlyAdvice, entry.HeldBy, entry.Holding = ready.Wait, false, other.Number, []string{sharedHead}
			if other.State() == fix {
				entry.Verdict = ready.Fix
			}
			entry.Who, entry.Turns, entry.Since = other.Who, other.Turns, other.Since
			entry.Reason = fmt.Sprintf("It shares its head commit with #%d, which holds the gate of both: %s", other.Number, cmp.Or(other.Error, other.Reason))
		}
	}
}
