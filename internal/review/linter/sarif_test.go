package linter_test

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/review/linter"
)

func TestResultsTakeTheirDefaultsFromRulesAndArtifacts(t *testing.T) {
	const at = `"locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.go"}, "region": {"startLine": 1}}}]`
	var report linter.Report
	err := report.Add(`{"version": "2.1.0", "runs": [{
		"tool": {"driver": {"name": "scan", "rules": [{"id": "S1", "helpUri": "https://example.com/S1",
			"defaultConfiguration": {"level": "error"}, "properties": {"tags": ["security"]}, "messageStrings": {"m": {"text": "{0} is unsafe."}}}]}},
		"invocations": [{"executionSuccessful": false}],
		"originalUriBaseIds": {"ROOT": {"uri": "file:///src/"}},
		"artifacts": [{"location": {"uri": "my%20app/a.go", "uriBaseId": "ROOT"}}],
		"results": [
			{"ruleIndex": 0, "message": {"id": "m", "arguments": ["eval"]},
			 "locations": [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 3, "endLine": 5, "endColumn": 1}}}]},
			{"message": {"text": "No level."}, ` + at + `},
			{"message": {"text": "Suppressed."}, "suppressions": [{"kind": "inSource"}], ` + at + `},
			{"message": {"text": "Passed."}, "kind": "pass", ` + at + `},
			{"message": {"text": "Nowhere."}}
		]}]}`)
	want := []linter.Result{
		{Tool: "scan", Rule: "S1", Message: "eval is unsafe.", Path: "///src/my app/a.go", Line: 3, EndLine: 4, IsError: true, IsSecurity: true, Help: "https://example.com/S1"},
		{Tool: "scan", Rule: "scan", Message: "No level.", Path: "a.go", Line: 1, EndLine: 1},
	}
	if err != nil || !slices.Equal(report.Results, want) || !slices.Equal(report.Unfinished, []string{"scan"}) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestWhatIsNotSARIFIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                       "line 1 is not valid JSON",
		"{\n\"runs\": [\noops":                   "line 3 is not valid JSON",
		`[{"code": "F401"}]`:                     `no "runs"`,
		`{"version": "1.0.0", "runs": []}`:       `version is "1.0.0"`,
		`{"version": "2.1.0", "runs": [{}]}`:     "does not name its tool",
		`{"version": "2.1.0", "runs": ["text"]}`: "cannot be a JSON string",
	} {
		if err := new(linter.Report).Add(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %s", text, err, cause)
		}
	}
}
