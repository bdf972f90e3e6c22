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

// usefulOutput is the least room in which a model can think and still answer.
const usefulOutput = 2000

// A charge is an amount of both things that a budget bounds.
type charge struct {
	usd    float64
	tokens int
}

func (c charge) plus(other charge) charge {
	return charge{usd: c.usd + other.usd, tokens: c.tokens + other.tokens}
}

func (b Budget) worstCase(input, output int) charge {
	worst := charge{tokens: input + output}
	if b.Price != nil {
		worst.usd = b.Price.worstCost(input, output)
	}
	return worst
}

func (b Budget) cost(usage Usage) float64 {
	if b.Price == nil {
		return 0
	}
	return b.Price.Cost(usage)
}

func (b Budget) overTokens(total charge) bool { return b.Tokens > 0 && total.tokens > b.Tokens }

func (b Budget) covers(total charge) bool {
	return !b.overTokens(total) && (b.Price == nil || total.usd <= b.USD)
}

// room returns how much of the wanted output a call can have on top of taken.
func (b Budget) room(taken charge, input, wanted int) int {
	return sort.Search(wanted, func(output int) bool {
		return !b.covers(taken.plus(b.worstCase(input, output+1)))
	})
}

// refusal explains why a call that needs so much cannot be made.
func (b Budget) refusal(spent, need charge) error {
	if b.overTokens(spent.plus(need)) {
		return fmt.Errorf("%w: %d of %d tokens are left, and the next call may take %d",
			ErrBudget, max(0, b.Tokens-spent.tokens), b.Tokens, need.tokens)
	}
	return fmt.Errorf("%w: $%.3f of $%.3f is left, and the next call may cost $%.3f",
		ErrBudget, max(0, b.USD-spent.usd), b.USD, need.usd)
}
