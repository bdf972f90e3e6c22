package bots

import (
	"slices"
	"strings"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// The reasons why a bot did not review.
const (
	rateLimited = "rate limited"
	paused      = "paused"
	skipped     = "skipped"
)

// A notice is a clause of its own: a few words at most, the phrase, and then
// its end or its cause. Talk of rate limits in the code does not fit that.
const (
	clauseStart = `(?:^|[.,:;!(–—] ?| - )(?:[^\s.,:;!]+ ){0,3}?`
	clauseEnd   = `(?:$|\s*[^\pL\pN\s]| (?:for|because|due|as|since|until|on|by|please|try|retry)\b)`
	wasBeen     = `(?: (?:was|were|is|are|has|have|been|currently|temporarily))*`
)

var (
	throttleNotice = pattern(clauseStart + `(rate[ -]limited|throttled|too many requests|out of credits|(?:limits?|quota)` + wasBeen +
		` (?:exceeded|reached|hit|exhausted)|(?:reached|exceeded|hit) (?:\pL+ ){0,4}(?:limits?|quota)|^rate[ -]limit)` + clauseEnd)
	pauseNotice = pattern(`(?:` + clauseStart + `(?:reviews?|reviewing|analysis|scans?|scanning)` + wasBeen + ` |^|: )(paused)` + clauseEnd)
	skipNotice  = pattern(`(?:` + clauseStart + `(?:reviews?|analysis|scan)` + wasBeen + ` |^|: )(skipped|skipp(?:ed|ing) (?:\pL+ )?review)` + clauseEnd)
	// endedNotice matches the end of a trial, of credits or of the service, and a review that could not be made.
	endedNotice = pattern(`(?:` + clauseStart + `((?:trial|subscription)(?: period)?` + wasBeen + ` (?:ended|expired|no longer active)|` +
		`insufficient credits|too (?:large|big)(?: for \S+)? to review|(?:could ?n['’o]t|(?:was|am|is) unable to|wasn['’]t able to|failed to) (?:run|review(?: (?:this|the) (?:pr|pull request))?))|` +
		`^(?:\S+ ){0,10}?((?:has|have) been (?:sunset|discontinued|retired)|(?:used all|reached the) \d+[ -]credits?(?: limit)?(?: included)?))(?:` + clauseEnd + `| (?:and|to|in)\b)`)
	// notNotice matches a condition, a denial, or a note about single files.
	notNotice  = pattern(`\b(?:(?:not|never|no longer|when|whenever|if|unless)(?: \pL+){0,2}|files?:?) $`)
	aboutFiles = pattern(`^(?:: \d+(?: files?)?\.?$| (?:for|on) (?:\d+|some|these|the following|` + codeSpan + `|\S+\.\pL+))`)
)

// idleComment returns the reason that a comment gives for not reviewing, or "".
func idleComment(comment pr.Comment, doc document, bot policy.Bot) string {
	switch {
	case doc.mentions(bot.RateLimited):
		return rateLimited
	case doc.mentions(bot.Paused):
		return paused
	case doc.mentions(bot.Skipped):
		return skipped
	case gradeOf(comment, doc).known():
		return ""
	}
	for _, text := range doc.opening() {
		if reason := idleWords(text); reason != "" {
			return reason
		}
		if summaryKind().MatchString(text) {
			break
		}
	}
	return ""
}

func idleWords(text string) string {
	for _, kind := range []struct {
		reason string
		match  []int
	}{
		{rateLimited, throttleNotice().FindStringSubmatchIndex(text)},
		{paused, pauseNotice().FindStringSubmatchIndex(text)},
		{skipped, skipNotice().FindStringSubmatchIndex(text)},
	} {
		if kind.match == nil || notNotice().MatchString(text[:kind.match[2]]) {
			continue
		}
		if kind.reason != skipped || !aboutFiles().MatchString(text[kind.match[3]:]) {
			return kind.reason
		}
	}
	if match := endedNotice().FindStringSubmatchIndex(text); match != nil && !notNotice().MatchString(text[:max(match[2], match[4])]) {
		return skipped
	}
	return ""
}

func (a *activity) idleCheck(check pr.Check) string {
	return idleComment(pr.Comment{}, read(check.Description), a.bot)
}

// A notice is a bot's statement that it did not review.
type notice struct {
	reason, url string
	hidden      bool
}

// notice returns the latest notice, unless a review followed it. A passing check does not cancel a
// notice, because a throttled bot may report success.
func (a *activity) notice() (found notice, idle bool) {
	var anyReview, headReview time.Time
	for _, review := range a.reviews() {
		anyReview = latest(anyReview, review.at)
		if review.ofHead {
			headReview = latest(headReview, review.at)
		}
	}
	for _, said := range a.statements {
		if said.idle != "" && !said.SaidAt().Before(anyReview) {
			found, idle, anyReview = notice{said.idle, said.URL, said.Hidden}, true, said.SaidAt()
		}
	}
	if idle && !found.hidden {
		return found, true
	}
	// A check speaks of the head, so only a review of the head overrules it.
	for _, check := range a.checks {
		if reason := a.idleCheck(check); reason != "" && (check.Started.IsZero() || !check.Started.Before(headReview)) {
			return notice{reason: reason, url: check.URL}, true
		}
	}
	return found, idle
}

// reviewEvidence is one sign that a bot reviewed.
type reviewEvidence struct {
	at     time.Time
	ofHead bool
}

func (a *activity) reviews() []reviewEvidence {
	var seen []reviewEvidence
	for _, thread := range a.threads {
		seen = append(seen, reviewEvidence{thread.Opening().CreatedAt, a.isHead(thread.Opening().Commit)})
	}
	for _, review := range a.bareReviews {
		if review.State != pr.Commented {
			seen = append(seen, reviewEvidence{review.CreatedAt, a.isHead(review.Commit)})
		}
	}
	for _, said := range a.statements {
		switch {
		case !said.review:
		case unedited(said.Comment, a.bot):
			seen = append(seen, reviewEvidence{said.SaidAt(), a.isHead(said.Commit) || namesCommit(said.Body, a.head)})
		default:
			seen = append(seen, reviewEvidence{said.CreatedAt, a.isHead(said.Commit)})
		}
	}
	return seen
}

func (a *activity) reviewedHead() bool {
	// GitHub wraps each reply in a review with no body, on the newest commit.
	bare := !a.replied && slices.ContainsFunc(a.bareReviews, func(review pr.Review) bool { return a.isHead(review.Commit) })
	// A bot may report success without reviewing, so its check does not outweigh a comment that shows no review.
	return bare ||
		slices.ContainsFunc(a.reviews(), func(review reviewEvidence) bool { return review.ofHead }) ||
		!a.isUnclear() && slices.ContainsFunc(a.checks, a.showsReview)
}

// isUnclear reports whether the bot's last word is neither a review nor a known notice.
func (a *activity) isUnclear() bool {
	var reviewed time.Time
	for _, review := range a.reviews() {
		reviewed = latest(reviewed, review.at)
	}
	return !a.bot.Scanner && slices.ContainsFunc(a.statements, func(said statement) bool {
		return !said.review && !said.aside && said.idle == "" && said.SaidAt().After(reviewed)
	})
}

// showsReview reports whether a check has finished, with a result or with no words of its own.
func (a *activity) showsReview(check pr.Check) bool {
	finished := check.State == pr.Success || check.State == pr.Neutral || check.State == pr.Failure
	words := read(check.Description)
	return finished && a.idleCheck(check) == "" &&
		(a.bot.Scanner || checkTitle().MatchString(strings.ToLower(check.Description)) || words.statesResult(a.bot))
}

func (a *activity) isHead(commit string) bool { return commit != "" && commit == a.head }

// namesCommit reports whether text holds a commit's id, whole or abbreviated.
func namesCommit(text, sha string) bool {
	for word := range strings.FieldsFuncSeq(text, func(char rune) bool { return !isWordChar(char) }) {
		if len(word) >= len(pr.Short(sha)) && strings.HasPrefix(sha, word) {
			return true
		}
	}
	return false
}

func latest(first, second time.Time) time.Time {
	if second.After(first) {
		return second
	}
	return first
}
