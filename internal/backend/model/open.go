// Package model turns a name such as "sonnet" or "openai:qwen3" into a model
// with a budget and a cache.
//
// There are four kinds: Anthropic's Messages API, any server that speaks
// OpenAI's chat completions, a coding agent, and a command.
// Keys, retries and errors are handled once, by endpoint.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"
	"time"

	"pullgate/internal/backend/cache"
	"pullgate/internal/llm"
)

const (
	// DefaultBudgetUSD is the usual value of [Options.BudgetUSD].
	DefaultBudgetUSD = 1.00
	// DefaultTokenCap limits the tokens of a model that has no price.
	DefaultTokenCap = 1_000_000
)

var (
	// ErrNoModel means that no model is named, and that there is no key for the default one.
	ErrNoModel = errors.New("no model is configured: set " + anthropicKey + ", or name one with --model")
	// ErrNoKey means that the model that is named needs a key.
	ErrNoKey = errors.New("the model needs a key")

	errEmpty = errors.New("the model's answer is empty")
)

// Options configure a model.
type Options struct {
	// BudgetUSD bounds the cost of all calls. Zero allows only cached answers.
	BudgetUSD float64
	// MaxTokens bounds their tokens. Zero means [DefaultTokenCap] for a model
	// that is free or has no price, and no bound for any other.
	MaxTokens int
	// Price replaces the built-in one. See [ParsePrice].
	Price *llm.Price
	// RepoKey keeps one repository's cached answers from another's.
	RepoKey string
	NoCache bool
	// Dir is where command:CMD runs; by default, in an empty temporary folder.
	Dir string
	// Log gets each request at the debug level, and waits and fallbacks at the info level.
	Log *slog.Logger
	// Sleep waits between attempts. Tests replace it.
	Sleep func(context.Context, time.Duration) error
}

// A selection is the model that a name stands for, without its budget and cache.
type selection struct {
	llm.Model
	price *llm.Price
	// identity separates its cached answers from those of any other model.
	identity string
}

// Open returns the model that spec names, or nil for "none". An empty spec
// means "sonnet" if there is a key for it, and otherwise [ErrNoModel].
// Nothing is sent or run until the first call.
func Open(spec string, options Options) (*llm.Meter, error) {
	if spec = strings.TrimSpace(spec); spec == "none" {
		return nil, nil
	}
	if options.BudgetUSD < 0 || math.IsNaN(options.BudgetUSD) || options.MaxTokens < 0 {
		return nil, errors.New("a model's budget must be zero or more")
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	chosen, err := selectModel(spec, options)
	if err != nil {
		return nil, err
	}
	budget := llm.Budget{Price: cmp.Or(options.Price, chosen.price), USD: options.BudgetUSD, Tokens: options.MaxTokens}
	if budget.Price == nil || *budget.Price == (llm.Price{}) {
		budget.Tokens = cmp.Or(budget.Tokens, DefaultTokenCap)
	}
	return llm.NewMeter(chosen.Model, budget, openCache(chosen, options)), nil
}

func selectModel(spec string, options Options) (selection, error) {
	switch spec {
	case "":
		if env(anthropicKey) == "" {
			return selection{}, ErrNoModel
		}
		return openAnthropic(sonnet, options)
	case "sonnet":
		return openAnthropic(sonnet, options)
	case "haiku":
		return openAnthropic(haiku, options)
	case "opus":
		return openAnthropic(opus, options)
	case "claude":
		return openAgent(&agent{name: spec, line: claudeCommand, connect: connectClaude, log: options.Log})
	case "codex":
		return openAgent(&agent{name: spec, line: codexCommand, lastArguments: " -", connect: connectCodex, log: options.Log})
	}
	kind, rest, _ := strings.Cut(spec, ":")
	if rest = strings.TrimSpace(rest); rest != "" {
		switch kind {
		case "anthropic":
			return openAnthropic(rest, options)
		case "openai":
			return openOpenAI(rest, options)
		case "command":
			return selection{Model: &command{line: rest, dir: options.Dir}, identity: spec}, nil
		}
	}
	return selection{}, fmt.Errorf("%q is not a model: use sonnet, haiku, opus, anthropic:ID, openai:ID, claude, codex, command:CMD or none", kind)
}

func openCache(chosen selection, options Options) llm.Cache {
	if options.NoCache {
		return nil
	}
	answers, err := cache.OpenAnswers(options.RepoKey, chosen.identity, options.Log)
	if err != nil {
		options.Log.Info("The model's answers are not cached: " + err.Error())
		return nil
	}
	return answers
}

func env(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }

// normalize makes a reply's stop reason agree with its content, for every kind of model.
func normalize(response llm.Response) (llm.Response, error) {
	message := &response.Message
	message.Role = llm.Assistant
	switch {
	case response.Stop != llm.Done && response.Stop != llm.ToolUse:
		// A tool call in a reply that ended early may be incomplete.
		message.ToolCalls, message.Opaque = nil, nil
	case len(message.ToolCalls) > 0:
		response.Stop = llm.ToolUse
	case response.Stop == llm.ToolUse:
		response.Stop = llm.StopUnknown
	case strings.TrimSpace(message.Text) == "":
		return response, errEmpty
	}
	return response, nil
}

// orPlaceholder replaces empty text, which providers refuse.
func orPlaceholder(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(nothing)"
	}
	return text
}
