package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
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
// did not use when it ends. When the budget is tight, a call lowers its output
// limit rather than wait for others. If that cuts its reply off, it is made
// again once the full limit fits, or once it can have all that is left.
//
// A call's own input always counts at the highest price. Other running calls
// count as cache hits where the provider has just confirmed their prefix, so
// the budget is exceeded only if several such calls miss at the same time.
type Meter struct {
	model  Model
	budget Budget
	cache  Cache

	mutex    sync.Mutex
	spent    Spent
	usd      float64
	inFlight map[*reservation]struct{}
	prefixes prefixes
	// queue holds the waiting calls that continue earlier work, oldest first. They go before all others.
	queue   []*Request
	changed chan struct{} // closed and replaced whenever a call ends or leaves the queue
	fatal   error         // what every further call would fail with
}

type reservation struct {
	input  inputSize
	output int
	// shared means that output was lowered to leave room for other calls.
	shared  bool
	started time.Time
}

// NewMeter puts a budget and a cache, which may be nil, in front of a model.
func NewMeter(model Model, budget Budget, cache Cache) *Meter {
	return &Meter{
		model: model, budget: budget, cache: cache,
		inFlight: map[*reservation]struct{}{}, prefixes: prefixes{known: map[prefixKey]prefix{}}, changed: make(chan struct{}),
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
	// Most replies need less than this part of their limit.
	usual := min(max(request.MaxTokens*3/8, minOutputTokens), request.MaxTokens)
	response, held, err := m.call(ctx, request, usual)
	if err == nil && response.Stop == Truncated && held.shared {
		response, held, err = m.call(ctx, request, request.MaxTokens)
	}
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

// call waits until it can have minOutput tokens of output, or is alone, and then calls the model.
func (m *Meter) call(ctx context.Context, request Request, minOutput int) (Response, *reservation, error) {
	held, err := m.reserve(ctx, request, minOutput)
	if err != nil {
		return Response{}, nil, err
	}
	if request.Admitted != nil {
		request.Admitted()
	}
	request.MaxTokens = held.output
	response, err := m.model.Complete(ctx, request)
	m.settle(request, held, response, err)
	response.BudgetShare = m.budget.share(response.Usage)
	return response, held, err
}

func cacheable(request Request, response Response) bool {
	if response.ToolState != "" && response.ToolState != request.ToolState {
		return false
	}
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
	response.BudgetShare, response.Usage = m.budget.share(response.Usage), Usage{}
	return response, true
}

func (m *Meter) reserve(ctx context.Context, request Request, minOutput int) (*reservation, error) {
	defer m.leaveQueue(&request)
	for ctx.Err() == nil {
		held, changed, err := m.tryReserve(&request, minOutput)
		if changed == nil {
			return held, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (m *Meter) leaveQueue(request *Request) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if i := slices.Index(m.queue, request); i >= 0 {
		m.queue = slices.Delete(m.queue, i, i+1)
		m.wakeWaiting()
	}
}

func (m *Meter) wakeWaiting() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// tryReserve returns a reservation, a channel to wait on, or an error.
func (m *Meter) tryReserve(request *Request, minOutput int) (*reservation, <-chan struct{}, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.fatal != nil {
		return nil, nil, m.fatal
	}
	input, output := m.prefixes.size(*request), request.MaxTokens
	taken := amount{usd: m.usd, tokens: m.spent.Total()}
	if least := m.budget.worstCase(input.tokens, min(output, minOutputTokens)); !m.budget.covers(taken.plus(least)) {
		return nil, nil, m.budget.exceededError(taken, least)
	}
	for other := range m.inFlight {
		taken = taken.plus(m.budget.cachedCase(other.input, other.output))
	}
	if input.isNew && len(m.inFlight) > 0 {
		// New work leaves a margin, so that a tight budget can finish what has begun.
		taken = taken.plus(m.budget.worstCase(input.tokens/2, 0))
	}
	const parts = 4 // A call leaves most of the room to the calls that follow it.
	room := m.budget.affordableOutput(taken, input.tokens, parts*output)
	held := &reservation{input: input, output: min(room, output), started: time.Now()}
	if len(m.queue) > 0 && m.queue[0] != request || len(m.inFlight) > 0 && room < minOutput {
		if !input.isNew && !slices.Contains(m.queue, request) {
			m.queue = append(m.queue, request)
		}
		return nil, m.changed, nil
	}
	if len(m.inFlight) > 0 {
		held.output = max(room/parts, minOutput)
		held.shared = held.output < output
	}
	m.inFlight[held] = struct{}{}
	return held, nil, nil
}

// settle replaces a reservation with what the call took.
func (m *Meter) settle(request Request, held *reservation, response Response, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	switch {
	case response.Usage.Total() > 0:
		m.spent.Usage = m.spent.plus(response.Usage)
		m.usd += m.budget.cost(response.Usage)
	case err == nil:
		m.countEstimate(held.input.tokens, min(held.output, estimateMessage(response.Message)))
	case !errors.Is(err, ErrNotBilled):
		m.countEstimate(held.input.tokens, held.output)
	}
	if errors.Is(err, ErrKeyRejected) || errors.Is(err, ErrSpendLimit) {
		m.fatal = err
	}
	m.prefixes.record(request, held.input, response.Usage, held.started)
	m.spent.Calls++
	delete(m.inFlight, held)
	m.wakeWaiting()
}

// countEstimate counts a call whose usage the provider did not report.
func (m *Meter) countEstimate(input, output int) {
	m.spent.Usage = m.spent.plus(Usage{Input: input, Output: output})
	m.usd += m.budget.worstCase(input, output).usd
	m.spent.Estimated = true
}
