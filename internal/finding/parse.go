package finding

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"pullgate/internal/llm"
)

//go:embed answer.schema.json
var answerSchema string

// AnswerSchema returns the JSON Schema of an answer, in the subset that model
// services accept. A severity comes after the reasoning that should decide it.
func AnswerSchema() json.RawMessage { return json.RawMessage(answerSchema) }

// ParseAnswer reads the answer in a reply. It forgives the form (prose, a code
// fence, a bare list, trailing commas, synonyms) but not the lack of an answer:
// only a reply that says so has no findings.
func ParseAnswer(text string) (Answer, error) {
	// Among prose, an empty list is more likely code than an answer.
	if stripSpace(unfenced(text)) == "[]" {
		return Answer{}, nil
	}
	candidates, err := llm.Fragments(text)
	if err != nil {
		return Answer{}, err
	}
	var first Answer
	firstLine := 0
	for _, candidate := range candidates {
		answer, err := parseFragment(candidate)
		switch {
		case errors.Is(err, errOtherJSON):
		case err != nil:
			return Answer{}, err
		case firstLine == 0:
			first, firstLine = answer, candidate.Line
		case !reflect.DeepEqual(answer, first):
			return Answer{}, fmt.Errorf("line %d: a second answer differs from the one on line %d", candidate.Line, firstLine)
		}
	}
	switch {
	case firstLine > 0:
		return first, nil
	case len(candidates) > 0:
		return Answer{}, fmt.Errorf(`line %d: the JSON has no "findings" list`, candidates[0].Line)
	case strings.TrimSpace(text) == "":
		return Answer{}, errors.New(`the answer is empty: it needs JSON with a "findings" list`)
	}
	return Answer{}, errors.New(`line 1: the answer holds no JSON with a "findings" list`)
}

// errOtherJSON marks JSON that does not try to be an answer, such as an example in the prose.
var errOtherJSON = errors.New("not an answer")

func parseFragment(f llm.Fragment) (Answer, error) {
	lower := bytes.ToLower(f.JSON)
	has := func(key string) bool { return bytes.Contains(lower, []byte(`"`+key+`"`)) }
	hasClaims := has("claim") || has("quote") && has("severity")
	if !hasClaims && !has("findings") {
		return Answer{}, errOtherJSON
	}
	var wire wireAnswer
	target := any(&wire)
	if f.JSON[0] == '[' {
		target = &wire.Findings
	}
	if err := json.Unmarshal(f.JSON, target); err != nil {
		return Answer{}, explainAt(f, err, 0)
	}
	if wire.Findings.items == nil {
		return Answer{}, fmt.Errorf(`line %d: the JSON has no "findings" list`, f.Line)
	}
	answer := wire.withoutFindings()
	for i, item := range wire.Findings.items {
		claim, err := parseClaim(item)
		if err != nil {
			return Answer{}, explainAt(f, fmt.Errorf("finding %d: %w", i+1, err), bytes.Index(f.JSON, item))
		}
		answer.Findings = append(answer.Findings, claim)
	}
	if wire.Complete != "" && !strings.EqualFold(string(wire.Complete), "true") {
		if len(answer.Findings) == 0 {
			return Answer{}, fmt.Errorf("line %d: the answer has no findings, and says that it is not complete", f.Line)
		}
		// Its findings stand, but it vouches for no file.
		answer.Read, answer.Incomplete = &[]string{}, true
	}
	return answer, nil
}

// explainAt describes an error in the value that starts at an offset.
func explainAt(f llm.Fragment, err error, offset int) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: invalid JSON: %w", f.LineAt(offset+int(syntax.Offset)-1), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %q cannot be a JSON %s", f.LineAt(offset+int(mismatch.Offset)-1), mismatch.Field, mismatch.Value)
	}
	return fmt.Errorf("line %d: %w", f.LineAt(offset), err)
}
