package inspect

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"pullgate/internal/finding"
	"pullgate/internal/policy"
	"pullgate/internal/review/brief"
)

// Each pass has a template, and a JSON Schema of its answer, with the pass's name.
//
//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(promptFiles, "prompts/*.md")) })

// mostListed bounds the earlier findings that a prompt lists.
const mostListed = 100

// A promptData holds all that a prompt can mention. Other people's text is already fenced.
type promptData struct {
	Config policy.Review
	// Language is empty for English.
	Language              string
	Phrases               []string
	Suggests, HasCriteria bool
	Tools                 bool
	Bundles               int
	Head, DiffID          string
	// Said is a person's question, or people's replies.
	Said string
	// Raised are the findings not to repeat in one bundle, and Findings those to verify.
	Raised, Findings                 string
	Open, Dismissed, EarlierCriteria string
}

func (t Task) promptData() promptData {
	documentation := t.Config.Documentation
	f := promptData{
		Config: t.Config, Phrases: t.Phrases,
		Suggests:    documentation.Enabled && documentation.MaxSuggestions > 0,
		HasCriteria: len(t.Change.Criteria) > 0,
		Tools:       t.Model != nil && t.Model.UsesTools(),
	}
	if !IsEnglish(t.Config.Language) {
		f.Language = t.Config.Language
	}
	var verdicts strings.Builder
	for _, verification := range t.EarlierCriteria {
		fmt.Fprintf(&verdicts, "%s: %s. %s\n", verification.ID, verification.Status, verification.Evidence)
	}
	if verdicts.Len() > 0 {
		f.EarlierCriteria = brief.Fence("earlier verdicts", verdicts.String())
	}
	return f
}

// Instructions tells a coding agent how to do, by itself, what [Run] has a model do.
func Instructions(task Task, diffID string) (string, error) {
	f := task.promptData()
	f.Head, f.DiffID, f.Bundles = task.Change.Commit, diffID, len(task.Brief.Bundles)
	f.Open, f.Dismissed = list(task.Open), list(task.Dismissed)
	return fill("agent", f)
}

// IsEnglish reports whether a language's tag or name needs no translation.
func IsEnglish(language string) bool {
	primary, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(language)), "_", "-"), "-")
	return slices.Contains([]string{"", "en", "eng", "english"}, primary)
}

func fill(name string, data any) (string, error) {
	var text strings.Builder
	err := prompts().ExecuteTemplate(&text, name, data)
	return text.String(), err
}

func schema(pass string) (json.RawMessage, error) {
	return promptFiles.ReadFile("prompts/" + pass + ".json")
}

// sharedSchema allows the answer of any pass that reads code, so that those passes can
// share a prompt cache. It requires no property: each pass's parser checks for its own.
var sharedSchema = sync.OnceValue(func() json.RawMessage {
	var properties []string
	for _, pass := range []string{"find", "verify", "criteria"} {
		var own struct{ Properties json.RawMessage }
		text, err := schema(pass)
		if err := cmp.Or(err, json.Unmarshal(text, &own)); err != nil {
			panic("the embedded schema of " + pass + ": " + err.Error())
		}
		// The text is kept, because a model writes properties in their order.
		properties = append(properties, string(own.Properties[1:len(own.Properties)-1]))
	}
	return json.RawMessage(`{"type":"object","properties":{` + strings.Join(properties, ",") + `},"additionalProperties":false}`)
})

// list names findings in a line each.
func list(findings []finding.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	var text strings.Builder
	for _, each := range findings[:min(len(findings), mostListed)] {
		fmt.Fprintf(&text, "%s %s:%d: %s\n", each.ID, each.Path, each.Line, brief.Clip(each.Claim, claimSize))
	}
	return brief.Fence("findings", text.String())
}

const claimSize = 500
