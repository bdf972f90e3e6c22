// Package linter reads the results of other tools from SARIF 2.1.0.
//
// It decodes only the fields that it needs, with types of its own, so that an
// absent field can be told from a default and an unknown one does no harm.
package linter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A Report is the results of any number of tools.
type Report struct {
	// Tools names each tool that ran, also one that found nothing.
	Tools   []string
	Results []Result
	// Unfinished names the tools that say that their run failed.
	Unfinished []string
}

// A Result is one problem in a range of lines.
type Result struct {
	Tool, Rule, Message string
	// Path is as the tool gave it, and may be absolute.
	Path          string
	Line, EndLine int
	IsError       bool
	IsSecurity    bool
	// Help is the address of the rule's documentation, if it has one.
	Help string
}

// Add reads a SARIF log into the report. It leaves out results that are
// suppressed, are not problems, or have no line.
func (r *Report) Add(text string) error {
	var log struct {
		Version json.RawMessage
		Runs    []run
	}
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &log)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not SARIF: line %d is not valid JSON: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	switch mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); {
	case log.Runs == nil:
		return errors.New(`not SARIF: it has no "runs" list; ask the tool for SARIF output`)
	case string(log.Version) != `"2.1.0"`:
		return fmt.Errorf("not SARIF 2.1.0: its version is %.40s", cmp.Or(string(log.Version), "missing"))
	case isMismatch:
		return fmt.Errorf("not SARIF: %q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	for i, each := range log.Runs {
		if each.Tool.Driver.Name = strings.TrimSpace(each.Tool.Driver.Name); each.Tool.Driver.Name == "" {
			return fmt.Errorf("not SARIF: run %d does not name its tool", i+1)
		}
		r.addRun(each)
	}
	return err
}

type run struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations        []struct{ ExecutionSuccessful *bool }
	OriginalURIBaseIDs map[string]artifact
	Artifacts          []struct{ Location artifact }
	Results            []result
}

type component struct {
	Name  string
	Rules []rule
}

type rule struct {
	ID, HelpURI          string
	ShortDescription     message
	MessageStrings       map[string]message
	DefaultConfiguration struct{ Level string }
	Properties           struct{ Tags []string }
}

type result struct {
	RuleID, Kind, Level, BaselineState string
	RuleIndex                          *int
	Message                            message
	Suppressions                       []struct{ Status string }
	Locations                          []struct {
		PhysicalLocation struct {
			ArtifactLocation artifact
			Region           struct{ StartLine, EndLine, EndColumn int }
		}
	}
}

type message struct {
	Text, Markdown, ID string
	Arguments          []string
}

type artifact struct {
	URI, URIBaseID string
	Index          *int
}

func (r *Report) addRun(run run) {
	tool := run.Tool.Driver.Name
	if !slices.Contains(r.Tools, tool) {
		r.Tools = append(r.Tools, tool)
	}
	for _, invocation := range run.Invocations {
		if succeeded := invocation.ExecutionSuccessful; succeeded != nil && !*succeeded {
			r.Unfinished = append(r.Unfinished, tool)
		}
	}
	rules := map[string]rule{}
	for _, component := range append(run.Tool.Extensions, run.Tool.Driver) {
		for _, each := range component.Rules {
			rules[each.ID] = each
		}
	}
	for _, each := range run.Results {
		if !each.isOpenProblem() || len(each.Locations) == 0 || each.Locations[0].PhysicalLocation.Region.StartLine < 1 {
			continue
		}
		rule, place := cmp.Or(each.RuleID, at(run.Tool.Driver.Rules, each.RuleIndex).ID), each.Locations[0].PhysicalLocation
		about, lastLine := rules[rule], place.Region.EndLine
		if place.Region.EndColumn == 1 {
			lastLine-- // The region ends before that line's first character.
		}
		r.Results = append(r.Results, Result{
			Tool: tool, Rule: cmp.Or(rule, tool), Message: each.Message.text(about), Help: about.HelpURI,
			Path: run.path(place.ArtifactLocation), Line: place.Region.StartLine, EndLine: max(lastLine, place.Region.StartLine),
			IsError: cmp.Or(each.Level, about.DefaultConfiguration.Level) == "error", IsSecurity: slices.Contains(about.Properties.Tags, "security"),
		})
	}
}

func (r result) isOpenProblem() bool {
	for _, suppression := range r.Suppressions {
		if suppression.Status == "" || suppression.Status == "accepted" {
			return false
		}
	}
	return r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

func (m message) text(about rule) string {
	text := cmp.Or(m.Text, m.Markdown, about.MessageStrings[m.ID].Text, about.ShortDescription.Text, "The tool gave no message.")
	for i, argument := range m.Arguments {
		text = strings.ReplaceAll(text, "{"+strconv.Itoa(i)+"}", argument)
	}
	return strings.TrimSpace(text)
}

// path turns a location's URI into a file's path.
func (r run) path(location artifact) string {
	if location.URI == "" {
		location = at(r.Artifacts, location.Index).Location
	}
	name := location.URI
	if !strings.HasPrefix(name, "file:") && !strings.HasPrefix(name, "/") {
		name = r.OriginalURIBaseIDs[location.URIBaseID].URI + name
	}
	name = strings.TrimPrefix(name, "file:")
	if decoded, err := url.PathUnescape(name); err == nil {
		return decoded
	}
	return name
}

// at returns the item at an optional index, or a zero one.
func at[Item any](items []Item, index *int) (item Item) {
	if index != nil && *index >= 0 && *index < len(items) {
		return items[*index]
	}
	return item
}
