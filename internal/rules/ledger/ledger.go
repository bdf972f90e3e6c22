// Package ledger reads back what pullgate's reviews have said on a pull request.
//
// Each finding is stored once, in the marker under the text that shows it: the
// opening comment of its thread, a report, or a comment that continues one. The
// latest report lists which of them have been fixed. So whatever part of a plan
// was applied, the ledger holds exactly what people can read.
//
// A dismissal is not stored. [Shared] reads it each time from what people have said
// and done, by one rule for every job.
package ledger

import (
	"cmp"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/pr"
)

// A Ledger is what earlier reviews left on a pull request.
type Ledger struct {
	// Reports and Events are oldest first.
	Reports, Events []Report
	// Entries holds those with a thread first.
	Entries []Entry
}

// A Report is a record and the text that carries it.
type Report struct {
	Record
	Comment pr.Comment
	// InReview is false for a plain comment.
	InReview bool
}

// An Entry is a finding that has been posted.
type Entry struct {
	// Finding has Earlier and URL set.
	Finding finding.Finding
	// Thread is nil for a finding in a report.
	Thread *pr.Thread
	// Hidden says that someone has folded its text away.
	Hidden bool
	// Fixed says that a later review found it gone.
	Fixed bool

	// Dismissal is nil while the finding stands. Only [Shared] sets it, and Doubt.
	Dismissal *finding.Dismissal
	// Doubt is why it cannot be told whether a dismissal counts. The finding then stands.
	Doubt error
}

// Ref names the entry in [Record.Fixed]. A defect that returns gets a new
// thread, so a thread goes by its own id and not by its finding's.
func (e Entry) Ref() string {
	if e.Thread != nil {
		return e.Thread.ID
	}
	return e.Finding.ID
}

// Last returns the latest report, which is zero if there is none.
func (l Ledger) Last() Report { return lastOf(l.Reports) }

// LastEvent returns the latest review that only carried an event.
func (l Ledger) LastEvent() Report { return lastOf(l.Events) }

// Lost returns the ids of the blocking findings that the last report counted, and whose
// comments are gone or have been edited by someone else.
func (l Ledger) Lost() []string {
	present := map[string]bool{}
	for _, entry := range l.Entries {
		present[entry.Finding.ID] = true
	}
	return slices.DeleteFunc(l.Last().Blocking.Unpack(), func(id string) bool { return present[id] })
}

func lastOf(reports []Report) Report {
	if len(reports) == 0 {
		return Report{}
	}
	return reports[len(reports)-1]
}

// Read reads the markers that an identity trusts. With an error it holds what could be read.
func Read(pull *pr.Snapshot, identity plan.Identity) (Ledger, error) {
	threads, threadsErr := pull.Threads.Get()
	reviews, reviewsErr := pull.Reviews.Get()
	comments, commentsErr := pull.Comments.Get()

	var ledger Ledger
	var pages []Report
	file := func(comment pr.Comment, inReview bool) {
		key, record := recordIn(comment, identity)
		report := Report{Record: record, Comment: comment, InReview: inReview}
		switch {
		case key == ReportKey:
			ledger.Reports, pages = append(ledger.Reports, report), append(pages, report)
		case key == EventKey:
			ledger.Events = append(ledger.Events, report)
		case strings.HasPrefix(key, MoreKey):
			pages = append(pages, report)
		}
	}
	for _, review := range reviews {
		file(review.Comment, true)
	}
	for _, comment := range comments {
		file(comment, false)
	}
	slices.SortStableFunc(ledger.Reports, bySerial)
	slices.SortStableFunc(pages, bySerial)

	ledger.Entries = slices.Concat(threadEntries(threads, identity), pageEntries(pages))
	fixed := map[string]bool{}
	for _, ref := range ledger.Last().Fixed.Unpack() {
		fixed[ref] = true
	}
	grades := map[string]finding.Severity{}
	for _, grade := range ledger.Last().Regraded.Unpack() {
		grades[grade.Ref] = grade.Severity
	}
	for i, entry := range ledger.Entries {
		ledger.Entries[i].Finding.Severity = cmp.Or(grades[entry.Ref()], entry.Finding.Severity)
		ledger.Entries[i].Fixed = entry.Fixed || fixed[entry.Ref()]
	}
	return ledger, cmp.Or(threadsErr, reviewsErr, commentsErr)
}

func bySerial(a, b Report) int {
	return cmp.Or(cmp.Compare(a.Serial, b.Serial), a.Comment.SaidAt().Compare(b.Comment.SaidAt()))
}

func recordIn(comment pr.Comment, identity plan.Identity) (key string, record Record) {
	if marker, ok := identity.Marker(comment, Job); ok && marker.ReadState(&record) {
		return marker.Key, record
	}
	return "", Record{}
}

func threadEntries(threads []pr.Thread, identity plan.Identity) []Entry {
	var entries []Entry
	for _, thread := range threads {
		key, record := recordIn(thread.Opening(), identity)
		findings := record.Findings.Unpack()
		if key != FindingKey || len(findings) != 1 {
			continue
		}
		entry := entryOf(findings[0], thread.Opening())
		// A thread that our own bot resolved is fixed. With a person's token only the report can
		// tell, because that person also resolves threads by hand.
		entry.Thread, entry.Fixed = &thread, thread.Resolved && thread.ResolvedBy.Bot && identity.Trusts(thread.ResolvedBy)
		entries = append(entries, entry)
	}
	return entries
}

// pageEntries returns each finding as it was shown last.
func pageEntries(pages []Report) []Entry {
	var entries []Entry
	places := map[string]int{}
	for _, page := range pages {
		for _, each := range slices.Concat(page.Dismissed.Unpack(), page.Findings.Unpack()) {
			if place, seen := places[each.ID]; seen {
				entries[place] = entryOf(each, page.Comment)
			} else {
				places[each.ID] = len(entries)
				entries = append(entries, entryOf(each, page.Comment))
			}
		}
	}
	return entries
}

func entryOf(each finding.Finding, shown pr.Comment) Entry {
	each.Earlier, each.URL = true, shown.URL
	return Entry{Finding: each, Hidden: shown.Hidden}
}
