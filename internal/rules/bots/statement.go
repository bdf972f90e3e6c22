package bots

import (
	"slices"
	"strings"

	"pullgate/internal/pr"
)

const gateFailed = "Quality gate failed"

var failedGate = pattern(`^(?:\S+ ){0,3}quality gate(?: status| has| check)?[^\pL]+failed\b`)

// A statement is something said outside a thread: a comment in the
// conversation, or a review's body.
type statement struct {
	pr.Comment
	doc document
	// aside marks a chat reply or a progress note, which is no review.
	aside bool
	// idle is set when it is a notice that the bot did not review.
	idle string
	// review says that it shows a review: a finding, a result or a verdict.
	review bool
}

func (a *activity) addComment(comment pr.Comment, isVerdict bool) {
	doc := read(comment.Body)
	said := statement{
		Comment: comment,
		doc:     doc,
		aside:   doc.mentions(a.bot.Asides) || doc.startsWith(a.bot.Asides),
		idle:    idleComment(comment, doc, a.bot),
	}
	said.review = !said.aside && said.idle == "" && (isVerdict || doc.statesResult(a.bot) || wording{}.blocks(doc))
	a.statements = append(a.statements, said)
}

func (a *activity) addReview(review pr.Review) {
	if strings.TrimSpace(review.Body) == "" {
		a.bareReviews = append(a.bareReviews, review)
		return
	}
	review.Hidden = review.Hidden || review.State == pr.Dismissed
	a.addComment(review.Comment, review.State != pr.Commented)
}

// current returns the statements that still count: the latest, unless it is hidden. An aside does not
// replace a review, nor does a notice, so several may be returned.
func (a *activity) current() []statement {
	inOrder := slices.Clone(a.statements)
	slices.SortStableFunc(inOrder, func(first, second statement) int { return first.SaidAt().Compare(second.SaidAt()) })

	var standing []statement
	for _, said := range inOrder {
		standing = slices.DeleteFunc(standing, func(earlier statement) bool { return a.replaces(said, earlier) })
		standing = append(standing, said)
	}
	return slices.DeleteFunc(standing, func(said statement) bool { return said.Hidden })
}

func (a *activity) replaces(later, earlier statement) bool {
	if later.aside {
		return earlier.aside
	}
	// A notice takes back no finding. Real notices are short, so a long text in unfamiliar words is none.
	const longestNotice = 600
	if earlier.review && !later.review && (later.idle != "" || len(later.Body) <= longestNotice) {
		return false
	}
	// Bots refresh their first comment moments after each review. That edit
	// must not clear what the review has just found on the head.
	refresh := later.Commit == "" && later.CreatedAt.Before(earlier.CreatedAt)
	return !refresh || !a.isHead(earlier.Commit) || earlier.aside
}

func (s statement) failsGate() bool {
	return slices.ContainsFunc(s.doc.opening(), failedGate().MatchString)
}
