// Package bots reads what review bots and security scanners have said about a
// pull request.
//
// Bots differ in their accounts and a few phrases, which are configuration
// ([policy.Bot]), and agree in nearly everything else: a grade at the top of a
// comment, a tick once it is addressed, a notice when they did not run. Those
// conventions are recognised here for any bot, so none is named in this code.
//
// A thread stands until it is resolved or its bot calls it addressed. Anything
// outside a thread cannot be resolved, so it stands only until the bot reviews
// again. A bot has reviewed only if it shows a review.
package bots

import (
	"cmp"
	"maps"
	"slices"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// A Finding is one thing that a bot found.
type Finding struct {
	Path string
	Line int
	URL  string
	// ThreadID is empty outside a thread.
	ThreadID string
	Grade    Grade
	// Blocking follows the grade, or with no grade the wording.
	Blocking bool
	// Headline is one short line of plain text.
	Headline string
	Body     string
}

// A Report is where one bot stands.
type Report struct {
	Name, Title       string
	Scanner, Expected bool
	// Open holds the unresolved, unaddressed findings, worst first.
	Open []Finding
	// Settled counts the threads that are resolved or addressed.
	Settled int
	// GateFailed is set when its latest comment reports a failed quality gate.
	GateFailed *Finding
	// Idle is "rate limited", "paused" or "skipped" when the bot last said that it did not review.
	Idle    string
	IdleURL string
	// Unclear says that it has spoken, but has shown no review and given no known reason.
	Unclear bool
	// ReviewedHead says that there is evidence of a review of the head commit.
	ReviewedHead bool
}

// activity is all that one bot did on a pull request.
type activity struct {
	bot        policy.Bot
	head       string
	threads    []pr.Thread
	statements []statement
	// bareReviews have no body.
	bareReviews []pr.Review
	checks      []pr.Check
	// replied says that it answered in some thread, its own or not.
	replied bool
}

// Reports returns a report for each bot that is present or expected, sorted by name. The checks must
// be the newest attempts. It uses whatever threads, reviews and comments were read, and leaves it to
// the caller to report read errors.
func Reports(pull *pr.Snapshot, checks []pr.Check, known map[string]policy.Bot) []Report {
	present := gather(pull, checks, known)
	reports := make([]Report, 0, len(present))
	for _, name := range slices.Sorted(maps.Keys(present)) {
		reports = append(reports, present[name].report(name))
	}
	return reports
}

func gather(pull *pr.Snapshot, checks []pr.Check, known map[string]policy.Bot) map[string]*activity {
	present := map[string]*activity{}
	of := func(name string) *activity {
		if present[name] == nil {
			present[name] = &activity{bot: known[name], head: pull.Head.SHA}
		}
		return present[name]
	}

	description := read(pull.Body)
	for name, bot := range known {
		if bot.Expected || description.mentions(bot.Description) {
			of(name)
		}
	}
	for _, check := range checks {
		if name, ok := OwnerOf(check, known); ok {
			of(name).checks = append(of(name).checks, check)
		}
	}
	threads, _ := pull.Threads.Get()
	for _, thread := range threads {
		for position, comment := range thread.Comments {
			name, ok := AuthorOf(comment, known)
			switch {
			case ok && position == 0:
				of(name).threads = append(of(name).threads, thread)
			case ok:
				of(name).replied = true
			}
		}
	}
	comments, _ := pull.Comments.Get()
	for _, comment := range comments {
		if name, ok := AuthorOf(comment, known); ok {
			of(name).addComment(comment, false)
		}
	}
	reviews, _ := pull.Reviews.Get()
	for _, review := range reviews {
		if name, ok := AuthorOf(review.Comment, known); ok {
			of(name).addReview(review)
		}
	}
	return present
}

func (a *activity) report(name string) Report {
	report := Report{Name: name, Title: cmp.Or(a.bot.Title, name), Scanner: a.bot.Scanner, Expected: a.bot.Expected}
	for _, thread := range a.threads {
		if finding, open := threadFinding(thread, a.bot); open {
			report.Open = append(report.Open, finding)
		} else {
			report.Settled++
		}
	}
	for _, said := range a.current() {
		if said.failsGate() {
			report.GateFailed = &Finding{URL: said.URL, Blocking: true, Headline: gateFailed, Body: said.Body}
		} else {
			report.Open = append(report.Open, a.findings(said)...)
		}
	}
	slices.SortStableFunc(report.Open, worstFirst)

	notice, idle := a.notice()
	if idle && !notice.hidden {
		report.Idle, report.IdleURL = notice.reason, notice.url
	}
	report.Unclear = a.isUnclear() && len(a.reviews()) == 0
	// A hidden notice is not shown, but still means that there was no review.
	report.ReviewedHead = !idle && a.reviewedHead()
	return report
}

func worstFirst(first, second Finding) int {
	switch {
	case first.Blocking == second.Blocking:
		return cmp.Compare(second.Grade.level, first.Grade.level)
	case first.Blocking:
		return -1
	}
	return 1
}
