package finding

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const (
	oneClaim  = `{"path":"a.go","quote":"f(a, ]","line":3,"severity":"high","lens":"security","claim":"c","failure":"f","fix":"x"}`
	oneAnswer = `{"findings":[` + oneClaim + `]}`
)

var tolerated = []string{
	oneAnswer,
	"\uFEFFIn `func() { x[0] }` and {\"a\": 1} I found:\n```json\n" + oneAnswer + "\n```\nDone.",
	"[" + oneClaim + ",\n]",
	oneAnswer + "\nAgain:\n" + oneAnswer,
	`<think>{"findings":[]}</think>` + oneAnswer,
	`{"Findings":[{"file":"a.go","quote":"f(a, ]","line":"3","severity":"MEDIUM","lens":"Security","claim":"c","failure":"f","fix":"x","replacement":"",},],}`,
	`{"schema":1,"complete":true,"findings":[` + oneClaim + `],"dropped":[{"claim":"d"}],"fixed":[{"id":"ab"}],"documentation":[],"usage":{}}`,
}

func TestParseAnswerForgivesTheForm(t *testing.T) {
	want := []Claim{{Path: "a.go", Quote: "f(a, ]", Line: 3, Severity: High, Lens: Security, Claim: "c", Failure: "f", Fix: "x"}}
	for _, text := range tolerated {
		if got, err := ParseAnswer(text); err != nil || !reflect.DeepEqual(got.Findings, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"[]", "```json\n[ ]\n```", `Fine. {"findings": []}`} {
		if got, err := ParseAnswer(text); err != nil || len(got.Findings) != 0 {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestANonAnswerIsNeverNoFindings(t *testing.T) {
	for text, want := range map[string]string{
		"":                                              "empty",
		"Looks good: it returns [] now.":                "no JSON",
		"\n" + `{"error":"overloaded"}`:                 `line 2: the JSON has no "findings"`,
		`{"findings":null}`:                             "not a list",
		`{"result":{"findings":[]}}`:                    `no "findings"`,
		`{"findings":["none"]}`:                         "not an object",
		`{"findings":[],"complete":"No"}`:               "not complete",
		`{"findings":[],"complete":false}`:              "not complete",
		oneClaim:                                        `no "findings"`,
		"{\"findings\":[]}\n" + oneAnswer:               "line 2: a second answer",
		"{\"findings\":[]}\n" + oneAnswer[:40]:          "line 2: the JSON that starts here is truncated",
		`{"findings":[` + oneClaim + `],"findings":[]}`: "twice",
		"{\"findings\":[\n\n{\"severity\":\"grave\"}]}": `line 3: finding 1: unknown severity "grave"`,
		"{\"findings\":[\n{\"claim\":\"c\"}]}":          "line 2: finding 1: it has no severity",
		"{\"findings\":[\n{\"claim\" 1}]}":              "line 2: invalid JSON",
		"{\"findings\":[{\n\"quote\":[1]}]}":            `line 2: "quote" cannot be a JSON array`,
		`{"findings":` + strings.Repeat("[", 100):       "limit of 100 levels",
	} {
		if _, err := ParseAnswer(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for cut := range len(oneAnswer) {
		if _, err := ParseAnswer(oneAnswer[:cut]); err == nil {
			t.Errorf("%q is taken for an answer", oneAnswer[:cut])
		}
	}
}

func TestParseAnswerReadsWhatIsBesideTheFindings(t *testing.T) {
	got, err := ParseAnswer(`{"findings":[],"criteria":[{"id":"c1","status":"Passed","tested":false},{"id":"C2","status":"?"}],
		"fixed":["ab"],"diff_id":"d","read":[],"translations":[{"english":"Fix","translation":"Lösung"}],"suggestions":[{"subject":"s"}]}`)
	want := Answer{
		Criteria: []Criterion{{ID: "C1", Status: "pass", Tested: new(false)}, {ID: "C2", Status: "unclear"}},
		Fixed:    []string{"ab"}, DiffID: "d", Read: &[]string{}, Translations: map[string]string{"Fix": "Lösung"}, Suggestions: []Suggestion{{Subject: "s"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSchemaKeepsToWhatServicesAccept(t *testing.T) {
	type node struct {
		Type, Description    string
		AdditionalProperties *bool
		Required, Enum       []string
		Items                *node
		Properties           map[string]*node
	}
	decoder := json.NewDecoder(strings.NewReader(string(AnswerSchema())))
	decoder.DisallowUnknownFields()
	var root node
	if err := decoder.Decode(&root); err != nil {
		t.Fatal(err)
	}
	for queue := []*node{&root}; len(queue) > 0; queue = queue[1:] {
		each := queue[0]
		if each.Type == "object" && (each.AdditionalProperties == nil || *each.AdditionalProperties) {
			t.Errorf("an object is open: %+v", each)
		}
		if each.Items != nil {
			queue = append(queue, each.Items)
		}
		for _, property := range each.Properties {
			queue = append(queue, property)
		}
	}
	if strings.Index(answerSchema, `"severity":`) < strings.Index(answerSchema, `"failure":`) {
		t.Error("the severity comes before the reasoning")
	}
}

func FuzzParseAnswer(f *testing.F) {
	for _, text := range tolerated {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		answer, err := ParseAnswer(text)
		if err == nil && len(answer.Findings) == 0 && !strings.Contains(stripSpace(text), "[]") && !strings.Contains(stripSpace(text), "[,]") {
			t.Error("no findings, without an empty list")
		}
		for _, claim := range answer.Findings {
			if claim.Severity != Critical && claim.Severity != High && claim.Severity != Minor {
				t.Errorf("severity %q", claim.Severity)
			}
		}
		if err != nil && !strings.HasPrefix(err.Error(), "line ") && strings.TrimSpace(text) != "" {
			t.Errorf("the error names no line: %v", err)
		}
		// Whatever follows a finding, it is never read away.
		if more, err := ParseAnswer(oneAnswer + text); err == nil && len(more.Findings) != 1 {
			t.Errorf("after an answer, it leaves %d findings", len(more.Findings))
		}
		// Any text survives inside a finding, though it may look like an answer itself.
		want := []Claim{{Quote: strings.ToValidUTF8(text, "?"), Lens: Correctness, Severity: High}}
		encoded, _ := json.Marshal(map[string]any{"findings": want})
		if got, err := ParseAnswer("Here:\n```json\n" + string(encoded) + "\n```"); err != nil || !reflect.DeepEqual(got.Findings, want) {
			t.Errorf("quoted, it came back as %+v, %v", got.Findings, err)
		}
	})
}
