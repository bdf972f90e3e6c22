package inspect

import (
	"sync"
	"time"
)

const (
	// minToolRounds are allowed whatever they cost, since a review without any is much weaker.
	minToolRounds = 2
	// maxToolBytes keeps one conversation's tool results within a model's context.
	maxToolBytes = 300_000
	// minCallBytes is counted for even the smallest result, which limits the number of calls.
	minCallBytes = 1_000
)

// An allowance says how long one conversation may keep using tools. It is safe for concurrent use.
type allowance struct {
	// deadline is zero if there is no time limit. After it, a conversation gets only one round.
	deadline time.Time

	mutex sync.Mutex
	// budgetShare is the fraction of the model's budget that is left to this conversation.
	budgetShare   float64
	rounds, bytes int
}

// allowance divides the budget among the bundles, half evenly and half by size. Finding defects
// gets a third of a bundle's part, and the rest is kept for the final answers and the other passes.
func (in *inspector) allowance(q question) *allowance {
	budgetShare, timeShare := 0.12, 0.75
	if q.pass == "find" {
		budgetShare, timeShare = 1.0/3, 0.45
	}
	size := 0
	for _, bundle := range in.Brief.Bundles {
		size += len(bundle.Text)
	}
	part := 0.5/float64(max(len(in.Brief.Bundles), 1)) + 0.5*float64(len(q.code))/float64(max(size, len(q.code), 1))
	if q.alone {
		budgetShare, part = 1.0/3, 1
	}
	limit := &allowance{budgetShare: budgetShare * part}
	if !in.deadline.IsZero() {
		limit.deadline = in.started.Add(time.Duration(timeShare * float64(in.deadline.Sub(in.started))))
	}
	return limit
}

// allowsCall is true throughout the first round, so that a late conversation still gets one.
func (a *allowance) allowsCall() bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	const firstRoundBytes = 4 * resultSize
	return !a.usedUp() || a.rounds == 0 && a.bytes < firstRoundBytes
}

func (a *allowance) countResult(bytes int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.bytes += max(bytes, minCallBytes)
}

// endRound counts a model call that asked for tools, and reports whether it was the last one allowed.
func (a *allowance) endRound(budgetShare float64) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.rounds++
	a.budgetShare -= budgetShare
	return a.usedUp()
}

func (a *allowance) usedUp() bool {
	return a.bytes >= maxToolBytes || a.budgetShare <= 0 && a.rounds >= minToolRounds || !a.deadline.IsZero() && time.Now().After(a.deadline)
}
