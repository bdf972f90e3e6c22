package ledger

import (
	"slices"
	"strconv"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
)

// An Answer is what pullgate made of the replies in a finding's thread. A thread gets
// at most one. It is the data of a marker, and a stored format: fields are only ever added.
type Answer struct {
	// To is the id of the last reply that was considered.
	To        int64  `json:"to"`
	Withdrawn bool   `json:"withdrawn,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

// Marker returns the marker of the answer in a thread.
func (a Answer) Marker(thread pr.Thread) plan.Marker {
	a.Reason = render.Shorten(a.Reason, maxReasonBytes)
	return plan.Marker{Job: plan.ReplyJob, Key: answerKey(thread)}.WithState(a)
}

// Withdraws reports whether a step is an answer that withdraws its finding.
func Withdraws(step plan.Step) bool {
	var answer Answer
	reply, _ := step.(plan.Reply)
	marker, marked := plan.MarkerIn(reply.Body)
	return marked && marker.ReadState(&answer) && answer.Withdrawn
}

func answerKey(thread pr.Thread) string { return strconv.FormatInt(thread.Opening().ID, 10) }

// answers holds each thread's first answer, by its key. On some forges it is in the conversation.
type answers map[string]postedAnswer

type postedAnswer struct {
	Answer
	in pr.Comment
}

func answersIn(pull *pr.Snapshot, identity plan.Identity) answers {
	found := answers{}
	for _, comment := range slices.Backward(command.Comments(pull)) {
		marker, marked := plan.MarkerIn(comment.Body)
		if !marked || marker.Job != plan.ReplyJob || !identity.Trusts(comment.Author) {
			continue
		}
		answer := postedAnswer{in: comment}
		if comment.Editor == (pr.Actor{}) { // pullgate never edits an answer. One that was edited withdraws nothing.
			marker.ReadState(&answer.Answer)
		}
		found[marker.Key] = answer
	}
	return found
}

// withdrawal returns the dismissal that an answer stands for. The marker alone does
// not make one: the reply that it answers has to be there still, as it was written.
func (a answers) withdrawal(entry Entry) (finding.Dismissal, bool) {
	if entry.Thread == nil {
		return finding.Dismissal{}, false
	}
	answer := a[answerKey(*entry.Thread)]
	at := slices.IndexFunc(entry.Thread.Comments, func(reply pr.Comment) bool { return reply.ID == answer.To && command.Counts(reply) })
	if !answer.Withdrawn || at < 0 {
		return finding.Dismissal{}, false
	}
	return finding.Dismissal{Kind: finding.Withdrawn, By: entry.Thread.Comments[at].Author, Reason: answer.Reason, URL: answer.in.URL}, true
}

// A Discussion is an open finding whose thread has replies from people, and no answer yet.
type Discussion struct {
	Entry
	// Replies are oldest first, and hold no command. Their authors' roles have not been checked.
	Replies []pr.Comment
}

// Discussions lists the threads that await an answer. It fails if it cannot tell what has been said.
func Discussions(pull *pr.Snapshot, config *policy.Policy) (waiting []Discussion, err error) {
	ledger, err := Shared(pull, config)
	if err != nil {
		return nil, err
	}
	answered := answersIn(pull, trusted(pull, config))
	for _, entry := range ledger.Entries {
		if entry.Thread == nil || entry.Thread.Resolved || entry.Fixed || entry.Dismissal != nil || entry.Doubt != nil {
			continue
		}
		replies := slices.DeleteFunc(slices.Clone(entry.Thread.Comments), func(reply pr.Comment) bool {
			return !command.Counts(reply) || len(command.In(reply)) > 0
		})
		if _, done := answered[answerKey(*entry.Thread)]; !done && len(replies) > 0 {
			waiting = append(waiting, Discussion{Entry: entry, Replies: replies})
		}
	}
	return waiting, nil
}
