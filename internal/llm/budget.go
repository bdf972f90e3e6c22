package llm

import (
	"fmt"
	"sort"
)

// A Budget bounds all the calls of one [Meter] together.
type Budget struct {
	// Price is nil if it is not known. USD then does not apply.
	Price *Price
	USD   float64
	// Tokens bounds input and output together. Zero means no bound.
	Tokens int
}

// minOutputTokens is the smallest reply in which a model can think and still answer.
const minOutputTokens = 2000

// An amount is measured in both dollars and tokens.
type amount struct {
	usd    float64
	tokens int
}

func (c amount) plus(other amount) amount {
	return amount{usd: c.usd + other.usd, tokens: c.tokens + other.tokens}
}

func (b Budget) worstCase(input, output int) amount {
	worst := amount{tokens: input + output}
	if b.Price != nil {
		worst.usd = b.Price.worstCost(input, output)
	}
	return worst
}

// cachedCase is worstCase if the provider's cache holds what it should.
func (b Budget) cachedCase(input inputSize, output int) amount {
	worst := b.worstCase(input.tokens, output)
	if b.Price != nil {
		worst.usd -= float64(input.cached) * max(b.Price.Input-b.Price.CacheRead, 0) / 1e6
	}
	return worst
}

func (b Budget) cost(usage Usage) float64 {
	if b.Price == nil {
		return 0
	}
	return b.Price.Cost(usage)
}

// share returns the fraction of the budget that some usage takes.
func (b Budget) share(usage Usage) (share float64) {
	if b.USD > 0 {
		share = b.cost(usage) / b.USD
	}
	if b.Tokens > 0 {
		share = max(share, float64(usage.Total())/float64(b.Tokens))
	}
	return share
}

func (b Budget) overTokens(total amount) bool { return b.Tokens > 0 && total.tokens > b.Tokens }

func (b Budget) covers(total amount) bool {
	return !b.overTokens(total) && (b.Price == nil || total.usd <= b.USD)
}

// affordableOutput returns how many of the wanted output tokens fit the budget, beyond what is already
// taken.
func (b Budget) affordableOutput(taken amount, input, wanted int) int {
	return sort.Search(wanted, func(output int) bool {
		return !b.covers(taken.plus(b.worstCase(input, output+1)))
	})
}

// exceededError says how much of the budget is left, and how much the call needs.
func (b Budget) exceededError(spent, need amount) error {
	if b.overTokens(spent.plus(need)) {
		return fmt.Errorf("%w: %d of %d tokens are left, and the next call may take %d",
			ErrBudget, max(0, b.Tokens-spent.tokens), b.Tokens, need.tokens)
	}
	return fmt.Errorf("%w: $%.3f of $%.3f is left, and the next call may cost $%.3f",
		ErrBudget, max(0, b.USD-spent.usd), b.USD, need.usd)
}
