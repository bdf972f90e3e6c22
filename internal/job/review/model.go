package reviewjob

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pullgate/internal/backend/model"
	"pullgate/internal/llm"
	"pullgate/internal/load"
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

// An OpenedModel is the model that was asked for, or the reason why there is none.
type OpenedModel struct {
	Meter *llm.Meter
	// Off says that none was wanted. Unavailable says why a wanted one cannot be used.
	Off         bool
	Unavailable error
	// precheck, if set, is asked before each call, and forbids it with an error.
	precheck func() error
}

// guardedModel runs a check before each model call, and skips the call if it fails.
type guardedModel struct {
	llm.Model
	precheck func() error
}

// Complete calls the model, unless the check before it fails.
func (m guardedModel) Complete(ctx context.Context, request llm.Request) (llm.Response, error) {
	if err := m.precheck(); err != nil {
		return llm.Response{}, err
	}
	return m.Model.Complete(ctx, request)
}

// OpenModel opens the model that the options name. A missing model or key is not an error.
func OpenModel(loader *load.Loader, options ModelOptions, repoKey string) (OpenedModel, error) {
	price, err := model.ParsePrice(options.Price)
	if err != nil {
		return OpenedModel{}, err
	}
	settings := model.Options{
		BudgetUSD: options.BudgetUSD, MaxTokens: options.MaxTokens, Price: price,
		RepoKey: repoKey, NoCache: options.NoCache, Log: loader.Log, Sleep: loader.Sleep,
	}
	if !loader.Hosted {
		settings.Dir = cmp.Or(loader.Dir, ".") // A person's command may be a relative path.
	}
	meter, err := model.Open(options.Model, settings)
	if errors.Is(err, model.ErrNoModel) || errors.Is(err, model.ErrNoKey) {
		return OpenedModel{Unavailable: err}, nil
	}
	return OpenedModel{Meter: meter, Off: err == nil && meter == nil}, err
}

// Client returns the model, or a nil interface if there is none.
func (m OpenedModel) Client() llm.Model {
	switch {
	case m.Meter == nil:
		return nil
	case m.precheck != nil:
		return guardedModel{m.Meter, m.precheck}
	}
	return m.Meter
}

// usage adds the meter's totals to what a review says of itself.
func (m OpenedModel) usage(usage review.Usage) review.Usage {
	if m.Meter == nil {
		return usage
	}
	spent := m.Meter.Spent()
	return review.Usage{
		Model: m.Meter.Name(), Calls: spent.Calls, CostUSD: spent.CostUSD, Estimated: spent.Estimated,
		InputTokens: spent.Prompt(), CachedTokens: spent.CacheRead, OutputTokens: spent.Output,
	}
}

// CheckModel refuses a malformed model or price, before there is anything to review.
func CheckModel(options ModelOptions) error {
	options.NoCache = true
	_, err := OpenModel(load.New(load.Settings{Hosted: true}), options, "")
	return err
}
