// Package validate checks requests and replies against the services' published
// contracts. Each contract is loaded once a process, on first use, from the
// folder that package contract finds.
package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"pullgate/internal/fake/contract"
	"pullgate/internal/fake/graphql"
)

// GraphQL is a published GraphQL schema. Calling it returns the schema itself.
type GraphQL func() (*ast.Schema, error)

// The published schemas.
var (
	GitHubGraphQL = published("contracts/github.gqlparser.graphql")
	LinearGraphQL = published("contracts/linear.graphql")
)

func published(rel string) GraphQL {
	return sync.OnceValues(func() (*ast.Schema, error) {
		path, err := contract.Locate(rel)
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return gqlparser.LoadSchema(&ast.Source{Name: rel, Input: string(text)})
	})
}

// Exchange checks the JSON bodies of a request and of its reply. A nil reply
// checks the request alone.
func (g GraphQL) Exchange(request, reply []byte) error {
	schema, err := g()
	if err != nil {
		return err
	}
	operation, err := graphql.Prepare(schema, request)
	if err != nil {
		return fmt.Errorf("request: %w", err)
	}
	if reply == nil {
		return nil
	}
	if err := checkReply(operation, reply); err != nil {
		return fmt.Errorf("reply: %w", err)
	}
	return nil
}

func checkReply(operation *graphql.Operation, body []byte) error {
	var reply struct {
		Data   map[string]any
		Errors []graphql.Error
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	switch err := decoder.Decode(&reply); {
	case err != nil:
		return err
	case reply.Data != nil:
		return checkObject(operation, reply.Data, operation.Root(), operation.Definition.SelectionSet)
	case len(reply.Errors) == 0:
		return errors.New("neither data nor errors")
	}
	return nil
}

func checkObject(operation *graphql.Operation, object map[string]any, definition *ast.Definition, selections ast.SelectionSet) error {
	fields := operation.Collect(selections, definition)
	if len(object) > len(fields) {
		return fmt.Errorf("%s has %d fields, but %d were asked for", definition.Name, len(object), len(fields))
	}
	for _, field := range fields {
		value, present := object[field.Alias]
		switch {
		case !present:
			return fmt.Errorf("%s lacks %s", definition.Name, field.Alias)
		case field.Name != "__typename":
			if err := checkValue(operation, value, definition.Fields.ForName(field.Name).Type, field.SelectionSet); err != nil {
				return fmt.Errorf("%s: %w", field.Alias, err)
			}
		case value != definition.Name:
			return fmt.Errorf("%v is not %s", value, definition.Name)
		}
	}
	return nil
}

func checkValue(operation *graphql.Operation, value any, valueType *ast.Type, selections ast.SelectionSet) error {
	if value == nil && !valueType.NonNull {
		return nil
	}
	definition := operation.Schema.Types[valueType.NamedType]
	items, isList := value.([]any)
	object, isObject := value.(map[string]any)
	switch {
	case valueType.Elem != nil && isList:
		for i, item := range items {
			if err := checkValue(operation, item, valueType.Elem, selections); err != nil {
				return fmt.Errorf("%d: %w", i, err)
			}
		}
		return nil
	case valueType.Elem == nil && definition.IsCompositeType() && isObject:
		return checkAnyOf(operation, object, definition, selections)
	case valueType.Elem == nil && definition.IsLeafType() && isLeaf(value, definition):
		return nil
	}
	return fmt.Errorf("%v is not a valid %s", value, valueType)
}

// checkAnyOf accepts an object that fits any type it may have: a reply need not
// say which type stands behind an interface or a union.
func checkAnyOf(operation *graphql.Operation, object map[string]any, definition *ast.Definition, selections ast.SelectionSet) error {
	var problems []error
	for _, candidate := range operation.Schema.GetPossibleTypes(definition) {
		if name, named := object["__typename"]; candidate.Kind != ast.Object || named && name != candidate.Name {
			continue
		}
		err := checkObject(operation, object, candidate, selections)
		if err == nil {
			return nil
		}
		problems = append(problems, err)
	}
	if len(problems) == 0 {
		return fmt.Errorf("%v is not a kind of %s", object["__typename"], definition.Name)
	}
	return errors.Join(problems...)
}

func isLeaf(value any, definition *ast.Definition) bool {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	if definition.Kind == ast.Enum {
		return definition.EnumValues.ForName(text) != nil
	}
	switch definition.Name {
	case "Int":
		_, err := number.Int64()
		return err == nil
	case "Float":
		return isNumber
	case "Boolean":
		return value == true || value == false
	case "JSON", "JSONObject":
		return value != nil
	}
	return isText
}
