package mcp

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/ready"
	"pullgate/internal/triage"
)

// inputSchemas returns the schema that agents are shown, and the one that their
// arguments are held to. They differ for an answer, which the review job reads as
// it does from a file: it forgives more, and words what it cannot forgive.
func (t tool) inputSchemas() (advertised *jsonschema.Schema, enforced *jsonschema.Resolved, err error) {
	if advertised, err = schemaOf(t.input); err != nil {
		return nil, nil, err
	}
	lenient := advertised.CloneSchemas()
	if t.takesAnswer {
		var answer jsonschema.Schema
		if err := json.Unmarshal(finding.AnswerSchema(), &answer); err != nil {
			return nil, nil, err
		}
		answer.Properties["diff_id"].Description = "The diff_id that review_prepare gave."
		maps.Copy(advertised.Properties, answer.Properties)
		advertised.Required = slices.Concat(answer.Required, []string{"diff_id", "read"})
		for name := range answer.Properties {
			lenient.Properties[name] = &jsonschema.Schema{}
		}
	}
	enforced, err = lenient.Resolve(nil)
	return advertised, enforced, err
}

func (t tool) outputSchema() (*jsonschema.Schema, error) {
	schema, err := schemaOf(t.output)
	if err != nil || !t.skips {
		return schema, err
	}
	skipped, err := schemaOf(reflect.TypeFor[notRun]())
	if err != nil {
		return nil, err
	}
	maps.Copy(schema.Properties, skipped.Properties)
	schema.AnyOf, schema.Required = []*jsonschema.Schema{{Required: schema.Required}, {Required: skipped.Required}}, nil
	return schema, nil
}

// schemaOf derives a schema from a Go type, so that the two cannot drift apart.
func schemaOf(goType reflect.Type) (*jsonschema.Schema, error) {
	step := &jsonschema.Schema{
		Type: "object", Required: []string{"kind", "summary"},
		Properties: map[string]*jsonschema.Schema{"kind": {Type: "string"}, "summary": {Type: "string"}},
	}
	return jsonschema.ForType(goType, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[pullName](): {
			Types: []string{"string", "integer"}, MinLength: new(1), Minimum: new(1.0),
			Description: "The pull request: a number, a URL, OWNER/REPO#NUMBER or a branch. Leave it out for the current branch.",
		},
		reflect.TypeFor[policy.Enforcement](): oneOf(policy.Enforcement("").Choices()...),
		reflect.TypeFor[policy.MergeMethod](): oneOf(policy.MergeMethod("").Choices()...),
		reflect.TypeFor[triage.Waiver]():      oneOf(triage.WaiveSize, triage.WaiveTests, triage.WaiveLink),
		reflect.TypeFor[ready.Verdict]():      oneOf(ready.Merge, ready.Wait, ready.Fix),
		reflect.TypeFor[ready.Who]():          oneOf(ready.Author, ready.Reviewer, ready.Maintainer, ready.Nobody),
		reflect.TypeFor[triage.Answer]():      {Types: []string{"boolean", "null"}, Description: "Null if it could not be read."},
		reflect.TypeFor[plan.Plan]():          {Type: "array", Items: step, Description: "The writes that follow from the result, in order."},
		reflect.TypeFor[json.RawMessage]():    {Type: "object"},
	}})
}

func oneOf[Word ~string](words ...Word) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		schema.Enum = append(schema.Enum, string(word))
	}
	return schema
}
