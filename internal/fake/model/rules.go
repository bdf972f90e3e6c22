package model

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/llm"
)

// checkTurns requires each tool call to be answered in the very next turn.
func checkTurns(turns []llm.Message) *Fault {
	if len(turns) == 0 {
		return invalid("messages: at least one message is required")
	}
	var open []string
	for i, turn := range append(slices.Clone(turns), llm.Message{}) {
		for _, result := range turn.ToolResults {
			at := slices.Index(open, result.ID)
			if at < 0 {
				return invalid("messages.%d: unexpected result for %q", i, result.ID)
			}
			open = slices.Delete(open, at, at+1)
		}
		if len(open) > 0 {
			return invalid("messages.%d: ids were found without results immediately after: %v", i-1, open)
		}
		for _, call := range turn.ToolCalls {
			open = append(open, call.ID)
		}
	}
	return nil
}

// checkSchema applies a provider's rule to each part of an answer's schema,
// beside the rules that both have.
func checkSchema(schema json.RawMessage, rule func(node object) *Fault) *Fault {
	var root object
	if err := json.Unmarshal(schema, &root); err != nil {
		return invalid("invalid schema: %v", err)
	}
	return checkNode(root, root, nil, rule)
}

func checkNode(root, node object, refs []string, rule func(object) *Fault) *Fault {
	if ref, isRef := node["$ref"].(string); isRef {
		if slices.Contains(refs, ref) {
			return invalid("invalid schema: %s is recursive", ref)
		}
		target := root
		for _, step := range strings.Split(ref, "/")[1:] {
			target, _ = target[step].(object)
		}
		if target == nil {
			return invalid("invalid schema: %s is not defined", ref)
		}
		return checkNode(root, target, append(slices.Clone(refs), ref), rule)
	}
	if (node["type"] == "object" || node["properties"] != nil) && node["additionalProperties"] != false {
		return invalid("invalid schema: additionalProperties must be false")
	}
	if node["oneOf"] != nil {
		return invalid("invalid schema: oneOf is not supported")
	}
	if fault := rule(node); fault != nil {
		return fault
	}
	for _, child := range children(node) {
		if fault := checkNode(root, child, refs, rule); fault != nil {
			return fault
		}
	}
	return nil
}

func children(node object) []object {
	properties, _ := node["properties"].(object)
	anyOf, _ := node["anyOf"].([]any)
	allOf, _ := node["allOf"].([]any)
	var found []object
	for _, value := range slices.Concat(slices.Collect(maps.Values(properties)), anyOf, allOf, []any{node["items"]}) {
		if child, ok := value.(object); ok {
			found = append(found, child)
		}
	}
	return found
}

func anthropicSchemaRule(node object) *Fault {
	for _, keyword := range []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "maxItems", "nullable",
	} {
		if _, used := node[keyword]; used {
			return invalid("invalid schema: %s is not supported", keyword)
		}
	}
	if least, _ := node["minItems"].(float64); least > 1 {
		return invalid("invalid schema: minItems above 1 is not supported")
	}
	return nil
}

func strictSchemaRule(node object) *Fault {
	properties, _ := node["properties"].(object)
	required, _ := node["required"].([]any)
	for name := range properties {
		if !slices.Contains(required, any(name)) {
			return invalid("Invalid schema for response_format: 'required' must include %q", name)
		}
	}
	return nil
}
