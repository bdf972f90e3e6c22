package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

type modelFunc func(context.Context, Request) (Response, error)

func (modelFunc) Name() string    { return "test" }
func (modelFunc) UsesTools() bool { return true }
func (f modelFunc) Complete(ctx context.Context, request Request) (Response, error) {
	return f(ctx, request)
}

func answering(response Response, err error) modelFunc {
	return func(context.Context, Request) (Response, error) { return response, err }
}

// dollars is a budget in which a thousand tokens of output cost a dollar, and input nothing.
func dollars(usd float64) Budget { return Budget{Price: &Price{Output: 1000}, USD: usd} }

func near(got, want float64) bool { return math.Abs(got-want) < 1e-9 }

func TestCost(t *testing.T) {
	price := Price{Input: 2, CacheWrite: 2.5, CacheRead: 0.2, Output: 10, LongAbove: 100_000, LongFactor: 5}
	for usage, want := range map[Usage]float64{
		{Input: 1000, CacheWrite: 2000, CacheRead: 10_000, Output: 100}: 0.010,
		{Input: 100_000}: 0.2,
		{Input: 1000, CacheRead: 100_000, Output: 100}: 5 * 0.023,
	} {
		if got := price.Cost(usage); !near(got, want) {
			t.Errorf("%+v costs %v, want %v", usage, got, want)
		}
	}
}

func TestParallelCallsNeverExceedTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		budget := Budget{USD: rapid.Float64Range(0, 2).Draw(t, "usd"), Tokens: rapid.IntRange(1, 400_000).Draw(t, "tokens")}
		if rapid.Bool().Draw(t, "priced") {
			budget.Price = &Price{Input: 2, CacheWrite: 2.5, CacheRead: 0.2, Output: 10, LongAbove: 9000, LongFactor: 5}
		}
		share := rapid.IntRange(1, 4).Draw(t, "share")
		meter := NewMeter(modelFunc(func(_ context.Context, request Request) (Response, error) {
			if request.MaxTokens%7 == 0 {
				return Response{}, context.DeadlineExceeded
			}
			return Response{Stop: Done, Usage: Usage{CacheWrite: estimateInput(request) / share, Output: request.MaxTokens / share}}, nil
		}), budget, nil)
		var calls sync.WaitGroup
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 30_000), 1, 20).Draw(t, "sizes") {
			calls.Go(func() {
				_, _ = meter.Complete(t.Context(), Request{Messages: []Message{{Text: strings.Repeat("x", size)}}, MaxTokens: size})
			})
		}
		calls.Wait()
		if spent := meter.Spent(); spent.Total() > budget.Tokens || (budget.Price != nil && *spent.CostUSD > budget.USD+1e-9) {
			t.Fatalf("spent %+v", spent)
		}
	})
}

// together starts some calls that each take a minute and need this many tokens, and waits for all.
func together(t *testing.T, budget Budget, calls, needed int, meanwhile func(*Meter)) (Spent, time.Duration) {
	t.Helper()
	meter := NewMeter(modelFunc(func(_ context.Context, request Request) (Response, error) {
		time.Sleep(time.Minute)
		if request.MaxTokens < needed {
			return Response{Stop: Truncated, Usage: Usage{Output: request.MaxTokens}}, nil
		}
		return Response{Stop: Done, Usage: Usage{Output: needed}}, nil
	}), budget, nil)
	started := time.Now()
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			if response, err := meter.Complete(t.Context(), Request{MaxTokens: 8000}); err != nil || response.Stop != Done {
				t.Errorf("the reply %s: %v", response.Stop, err)
			}
		})
	}
	synctest.Wait()
	meanwhile(meter)
	group.Wait()
	return meter.Spent(), time.Since(started)
}

func TestCallsShareATightBudgetInsteadOfWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Only two worst cases fit at once.
		if spent, took := together(t, dollars(20), 5, 100, func(*Meter) {}); took != time.Minute || spent.Calls != 5 {
			t.Errorf("took %s and %+v", took, spent)
		}
	})
}

func TestAReplyThatSharingCutOffIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if spent, _ := together(t, dollars(20), 2, 5000, func(*Meter) {}); spent.Calls != 3 || !near(*spent.CostUSD, 13) {
			t.Errorf("spent %+v", spent)
		}
	})
}

func TestCallsWaitForReservationsToComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spent, took := together(t, dollars(9), 3, 100, func(meter *Meter) {
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := meter.Complete(impatient, Request{MaxTokens: 8000}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a waiting call ended with %v", err)
			}
		})
		if took != 3*time.Minute || spent.Calls != 3 || !near(*spent.CostUSD, 0.3) {
			t.Errorf("took %s and %+v", took, spent)
		}
	})
}

func TestAConfirmedPrefixIsReservedAsCachedUntilTheCacheMisses(t *testing.T) {
	request := Request{System: []Block{{Text: strings.Repeat("x", 30_000), Cache: true}}, Messages: []Message{{Text: "Find."}}}
	known := prefixes{known: map[prefixKey]prefix{}}
	first := known.size(request)
	known.record(request, first, Usage{CacheWrite: 8000}, time.Now())
	request.Messages = []Message{{Text: "Verify."}}
	second := known.size(request)
	if first.cached != 0 || second.cached != 8000 || second.tokens >= first.tokens {
		t.Fatalf("reserved %+v, then %+v", first, second)
	}
	known.record(request, second, Usage{CacheWrite: 8000}, time.Now())
	if third := known.size(request); third.cached != 0 {
		t.Errorf("after a miss, reserved %+v", third)
	}
}

func TestTheLastCallTakesWhatIsLeft(t *testing.T) {
	meter := NewMeter(modelFunc(func(_ context.Context, request Request) (Response, error) {
		return Response{Stop: Truncated, Usage: Usage{Output: request.MaxTokens}}, nil
	}), dollars(3), nil)
	if response, err := meter.Complete(t.Context(), Request{}); !errors.Is(err, ErrBudget) || response.Usage.Output != 3000 {
		t.Errorf("got %+v, %v", response, err)
	}
	if _, err := meter.Complete(t.Context(), Request{}); !errors.Is(err, ErrBudget) || meter.Spent().Calls != 1 {
		t.Errorf("got %v after %d calls", err, meter.Spent().Calls)
	}
}

func TestWhatACallIsCountedAs(t *testing.T) {
	for name, test := range map[string]struct {
		model     modelFunc
		usd       float64
		estimated bool
	}{
		"timed out":        {answering(Response{}, context.DeadlineExceeded), 4, true},
		"turned away":      {answering(Response{}, fmt.Errorf("529: %w", ErrNotBilled)), 0, false},
		"failed but told":  {answering(Response{Usage: Usage{Output: 500}}, errors.New("empty")), 0.5, false},
		"no usage is told": {answering(Response{Stop: Done, Message: Message{Text: "1234567890"}}, nil), 0.01, true},
	} {
		meter := NewMeter(test.model, dollars(10), nil)
		_, _ = meter.Complete(t.Context(), Request{MaxTokens: 4000})
		if spent := meter.Spent(); !near(*spent.CostUSD, test.usd) || spent.Estimated != test.estimated {
			t.Errorf("%s: $%v, %+v", name, *spent.CostUSD, spent)
		}
	}
}

type memory map[string]Response

func key(request Request) string {
	encoded, _ := json.Marshal(request)
	return string(encoded)
}

func (m memory) Put(request Request, response Response) { m[key(request)] = response }
func (m memory) Get(request Request) (Response, bool) {
	response, found := m[key(request)]
	return response, found
}

func TestOnlyWholeAnswersAreCachedAndHitsNeedNoBudget(t *testing.T) {
	for _, test := range []struct {
		stop           Stop
		accepted, kept bool
	}{
		{Done, true, true}, {Done, false, false}, {ToolUse, false, true},
		{Truncated, true, false}, {Refused, true, false}, {Malformed, true, false}, {StopUnknown, true, false},
	} {
		model, cache := answering(Response{Stop: test.stop, Usage: Usage{Output: 1}}, nil), memory{}
		request := Request{Accept: func(Response) bool { return test.accepted }}
		// This budget lowers MaxTokens, which must not change the key.
		_, _ = NewMeter(model, dollars(3), cache).Complete(t.Context(), request)
		broke := NewMeter(model, dollars(0), cache)
		_, err := broke.Complete(t.Context(), request)
		if spent := broke.Spent(); (err == nil) != test.kept || (len(cache) == 1) != test.kept || spent.Calls+spent.Total() != 0 {
			t.Errorf("%+v: %v, %+v", test, err, spent)
		}
	}
}
