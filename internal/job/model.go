package job

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pullgate/internal/backend/model"
	"pullgate/internal/llm"
	"pullgate/internal/review"
)

// The limits of a review that sets none.
const (
	DefaultBudgetUSD = model.DefaultBudgetUSD
	DefaultTimeout   = 5 * time.Minute
)

// ModelOptions choose a model and bound it. They never come from a repository.
type ModelOptions struct {
	// Model is a name such as "sonnet", "openai:ID" or "none"; "" is the default one.
	Model string
	// Price is "IN/OUT[/CACHED]" in dollars a million tokens; "" is the built-in one.
	Price string
	// BudgetUSD is the most to spend. Zero allows only cached answers.
	BudgetUSD float64
	MaxTokens int
	Timeout   time.Duration
	NoCache   bool
}

// A hired model is one that was asked for, or the reason why there is none.
type hired struct {
	meter *llm.Meter
	// off says that none was wanted; absent, why a wanted one cannot be used.
	off    bool
	absent error
	// leave, if set, is asked before each call, and forbids it with an error.
	leave func() error
}

// A leashed model is called only by leave.
type leashed struct {
	llm.Model
	leave func() error
}

func (m leashed) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	if err := m.leave(); err != nil {
		return llm.Response{}, err
	}
	return m.Model.Complete(ctx, request)
}

func (r *Runner) hire(options ModelOptions, repoKey string) (hired, error) {
	price, err := model.ParsePrice(options.Price)
	if err != nil {
		return hired{}, err
	}
	settings := model.Options{
		BudgetUSD: options.BudgetUSD, MaxTokens: options.MaxTokens, Price: price,
		RepoKey: repoKey, NoCache: options.NoCache, Log: r.settings.Log, Sleep: r.sleep,
	}
	if !r.settings.Hosted {
		settings.Dir = cmp.Or(r.settings.Dir, ".") // A person's command may be a relative path.
	}
	meter, err := model.Open(options.Model, settings)
	if errors.Is(err, model.ErrNoModel) || errors.Is(err, model.ErrNoKey) {
		return hired{absent: err}, nil
	}
	return hired{meter: meter, off: err == nil && meter == nil}, err
}

// model keeps a nil meter from becoming an interface that is not nil.
func (h hired) model() llm.Model {
	switch {
	case h.meter == nil:
		return nil
	case h.leave != nil:
		return leashed{h.meter, h.leave}
	}
	return h.meter
}

// usage adds the meter's totals to what a review says of itself.
func (h hired) usage(usage review.Usage) review.Usage {
	if h.meter == nil {
		return usage
	}
	spent := h.meter.Spent()
	return review.Usage{
		Model: h.meter.Name(), Calls: spent.Calls, CostUSD: spent.CostUSD, Estimated: spent.Estimated,
		InputTokens: spent.Prompt(), CachedTokens: spent.CacheRead, OutputTokens: spent.Output,
	}
}
