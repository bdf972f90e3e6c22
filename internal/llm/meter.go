package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
)

// A Cache keeps answers by their whole request. It is safe for concurrent use.
type Cache interface {
	Get(request Request) (Response, bool)
	Put(request Request, response Response)
}

// Spent is the usage and cost of a Meter's calls so far.
type Spent struct {
	Usage
	// Calls counts requests sent to the model. Hits counts free answers from the cache.
	Calls, Hits int
	// CostUSD is nil for a model without a price.
	CostUSD *float64
	// Estimated says that some call's usage was not reported, and is counted high.
	Estimated bool
}

// A Meter is a [Model] that keeps to a budget.
//
// Each call reserves its worst case before it starts, and gives back what it
// did not use when it ends. A call that does not fit waits for those in flight,
// as most of their reservations will come back. Once it is alone, it takes what
// is left, if that is enough to be useful.
type Meter struct {
	model  Model
	budget Budget
	cache  Cache

	mutex    sync.Mutex
	spent    Spent
	usd      float64
	inFlight map[*reservation]struct{}
	settled  chan struct{} // closed and replaced whenever a call ends
	fatal    error         // what every further call would fail with
}

type reservation struct {
	input, output int
}

// NewMeter puts a budget and a cache, which may be nil, in front of a model.
func NewMeter(model Model, budget Budget, cache Cache) *Meter {
	return &Meter{
		model: model, budget: budget, cache: cache,
		inFlight: map[*reservation]struct{}{}, settled: make(chan struct{}),
	}
}

// Name is the model's.
func (m *Meter) Name() string { return m.model.Name() }

// UsesTools is the model's.
func (m *Meter) UsesTools() bool { return m.model.UsesTools() }

// Spent returns the totals of the calls that have ended.
func (m *Meter) Spent() Spent {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	spent := m.spent
	if m.budget.Price != nil {
		spent.CostUSD = new(m.usd)
	}
	return spent
}

// Complete answers from the cache, or else calls the model. It fails with
// [ErrBudget] if the call cannot be paid for, or is cut off for that reason.
func (m *Meter) Complete(ctx context.Context, request Request) (Response, error) {
	request.MaxTokens = cmp.Or(request.MaxTokens, DefaultMaxTokens)
	if response, found := m.fromCache(request); found {
		return response, nil
	}
	held, err := m.reserve(ctx, estimateInput(request), request.MaxTokens)
	if err != nil {
		return Response{}, err
	}
	affordable := request
	affordable.MaxTokens = held.output
	response, err := m.model.Complete(ctx, affordable)
	m.settle(held, response, err)
	switch {
	case err != nil:
		return Response{}, err
	case response.Stop == Truncated && held.output < request.MaxTokens:
		return response, fmt.Errorf("%w: the reply was cut off at the %d tokens that were left", ErrBudget, held.output)
	case m.cache != nil && cacheable(request, response):
		m.cache.Put(request, response)
	}
	return response, nil
}

func cacheable(request Request, response Response) bool {
	if response.Stop == Done {
		return request.Accept == nil || request.Accept(response)
	}
	return response.Stop == ToolUse
}

func (m *Meter) fromCache(request Request) (Response, bool) {
	if m.cache == nil {
		return Response{}, false
	}
	response, found := m.cache.Get(request)
	if !found || !cacheable(request, response) {
		return Response{}, false
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.spent.Hits++
	response.Usage = Usage{}
	return response, true
}

func (m *Meter) reserve(ctx context.Context, input, output int) (*reservation, error) {
	for ctx.Err() == nil {
		held, settled, err := m.tryReserve(input, output)
		if settled == nil {
			return held, err
		}
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// tryReserve returns a reservation, a channel to wait on, or an error.
func (m *Meter) tryReserve(input, output int) (*reservation, <-chan struct{}, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.fatal != nil {
		return nil, nil, m.fatal
	}
	taken := amount{usd: m.usd, tokens: m.spent.Total()}
	if least := m.budget.worstCase(input, min(output, minOutputTokens)); !m.budget.covers(taken.plus(least)) {
		return nil, nil, m.budget.exceededError(taken, least)
	}
	for other := range m.inFlight {
		taken = taken.plus(m.budget.worstCase(other.input, other.output))
	}
	held := &reservation{input: input, output: m.budget.affordableOutput(taken, input, output)}
	if held.output < output && len(m.inFlight) > 0 {
		return nil, m.settled, nil
	}
	m.inFlight[held] = struct{}{}
	return held, nil, nil
}

// settle replaces a reservation with what the call took.
func (m *Meter) settle(held *reservation, response Response, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	switch {
	case response.Usage.Total() > 0:
		m.spent.Usage = m.spent.plus(response.Usage)
		m.usd += m.budget.cost(response.Usage)
	case err == nil:
		m.countEstimate(held.input, min(held.output, estimateMessage(response.Message)))
	case !errors.Is(err, ErrNotBilled):
		m.countEstimate(held.input, held.output)
	}
	if errors.Is(err, ErrKeyRejected) || errors.Is(err, ErrSpendLimit) {
		m.fatal = err
	}
	m.spent.Calls++
	delete(m.inFlight, held)
	close(m.settled)
	m.settled = make(chan struct{})
}

// countEstimate counts a call whose usage the provider did not report.
func (m *Meter) countEstimate(input, output int) {
	m.spent.Usage = m.spent.plus(Usage{Input: input, Output: output})
	m.usd += m.budget.worstCase(input, output).usd
	m.spent.Estimated = true
}
