// Package graphql executes GraphQL for the fake servers.
//
// A fake describes the part of its service that it models in a small schema of
// its own, and its data as a graph of [Object] values. [Prepare] checks a
// request against that schema and [Operation.Execute] answers it, whatever its
// aliases, fragments and variables, with nulls spreading as the specification
// says. What is peculiar to one service (limits, permissions, the wording of
// errors) stays in its fake.
package graphql

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"
)

// Operation is a request that has passed validation.
type Operation struct {
	Schema     *ast.Schema
	Document   *ast.QueryDocument
	Definition *ast.OperationDefinition
	Variables  map[string]any
}

// Prepare decodes the JSON body of a request and validates it against schema.
// Every rule applies but OverlappingFieldsCanBeMerged, which GitHub does not
// enforce and gh's own queries break.
func Prepare(schema *ast.Schema, body []byte) (*Operation, error) {
	var request struct {
		Query         string         `json:"query"`
		OperationName string         `json:"operationName"`
		Variables     map[string]any `json:"variables"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return nil, fmt.Errorf("the request is not JSON: %w", err)
	}
	document, err := parser.ParseQuery(&ast.Source{Name: "query", Input: request.Query})
	if err != nil {
		return nil, err
	}
	checks := rules.NewDefaultRules()
	checks.RemoveRule(rules.OverlappingFieldsCanBeMergedRule.Name)
	if problems := validator.ValidateWithRules(schema, document, checks); len(problems) > 0 {
		return nil, problems
	}
	definition := document.Operations.ForName(request.OperationName)
	if definition == nil {
		return nil, fmt.Errorf("the request has no operation named %q", request.OperationName)
	}
	variables, err := validator.VariableValues(schema, definition, request.Variables)
	if err != nil {
		return nil, err
	}
	return &Operation{Schema: schema, Document: document, Definition: definition, Variables: variables}, nil
}

// IsMutation reports whether the operation writes.
func (o *Operation) IsMutation() bool { return o.Definition.Operation == ast.Mutation }

// Root is the type that the operation starts from.
func (o *Operation) Root() *ast.Definition {
	if o.IsMutation() {
		return o.Schema.Mutation
	}
	return o.Schema.Query
}

// Args returns the arguments of a field, with variables and defaults applied.
func (o *Operation) Args(field *ast.Field) Args { return field.ArgumentMap(o.Variables) }

// Collect flattens a selection into the fields of one object's reply, in
// order: fragments are opened, @skip and @include obeyed, and fields with the
// same response key merged. With a nil object every fragment applies.
func (o *Operation) Collect(selections ast.SelectionSet, object *ast.Definition) []*ast.Field {
	return o.collect(nil, selections, object)
}

func (o *Operation) collect(fields []*ast.Field, selections ast.SelectionSet, object *ast.Definition) []*ast.Field {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			if o.included(selection.Directives) {
				fields = merge(fields, selection)
			}
		case *ast.InlineFragment:
			if o.included(selection.Directives) && o.applies(selection.TypeCondition, object) {
				fields = o.collect(fields, selection.SelectionSet, object)
			}
		case *ast.FragmentSpread:
			if o.included(selection.Directives) && o.applies(selection.Definition.TypeCondition, object) {
				fields = o.collect(fields, selection.Definition.SelectionSet, object)
			}
		}
	}
	return fields
}

func merge(fields []*ast.Field, field *ast.Field) []*ast.Field {
	at := slices.IndexFunc(fields, func(other *ast.Field) bool { return other.Alias == field.Alias })
	if at < 0 {
		return append(fields, field)
	}
	merged := *fields[at]
	merged.SelectionSet = slices.Concat(merged.SelectionSet, field.SelectionSet)
	fields[at] = &merged
	return fields
}

func (o *Operation) included(directives ast.DirectiveList) bool {
	if skip := directives.ForName("skip"); skip != nil && skip.ArgumentMap(o.Variables)["if"] == true {
		return false
	}
	include := directives.ForName("include")
	return include == nil || include.ArgumentMap(o.Variables)["if"] == true
}

func (o *Operation) applies(condition string, object *ast.Definition) bool {
	return object == nil || condition == "" || condition == object.Name ||
		slices.Contains(o.Schema.PossibleTypes[condition], object)
}

// Inspect visits every selection as it is written, skipped or not, the way a
// server's validation does. A path starts like "query Name" or "fragment Name".
func (o *Operation) Inspect(visit func(selection ast.Selection, path []any)) {
	start := string(o.Definition.Operation)
	if o.Definition.Name != "" {
		start += " " + o.Definition.Name
	}
	inspect(o.Definition.SelectionSet, []any{start}, visit)
	for _, fragment := range o.Document.Fragments {
		inspect(fragment.SelectionSet, []any{"fragment " + fragment.Name}, visit)
	}
}

func inspect(selections ast.SelectionSet, parent []any, visit func(ast.Selection, []any)) {
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			path := append(slices.Clip(parent), selection.Alias)
			visit(selection, path)
			inspect(selection.SelectionSet, path, visit)
		case *ast.InlineFragment:
			path := append(slices.Clip(parent), "... on "+selection.TypeCondition)
			visit(selection, path)
			inspect(selection.SelectionSet, path, visit)
		}
	}
}
