package job_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	readyjob "pullgate/internal/job/ready"
	snapshotjob "pullgate/internal/job/snapshot"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

func TestAVersion1SnapshotStillOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/snapshot-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := snapshotjob.Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	result, err := snapshotjob.Judge(t.Context(), load.New(load.Settings{}), snapshot, readyjob.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// A part that no longer opened would be unknown, and so among the objections.
	if got := result.UnmetSignals(); result.Verdict != ready.Fix || !slices.Equal(got, []string{"ci", "bot:coderabbit"}) {
		t.Errorf("%s, for %v", result.Verdict, got)
	}
}

const savedSnapshot = `{"schema": 1, "taken_at": "2030-01-01T00:00:00Z",
"pull": {"number": 7, "state": "OPEN", "head": {"sha": "abc"}, "draft": {"known": true, "value": true},
"checks": {"known": true, "value": [{"name": "e2e", "state": "TIMED_OUT"}]}}}`

func TestAnEditedSnapshotReadsTheSame(t *testing.T) {
	want, err := snapshotjob.Parse(savedSnapshot)
	if err != nil {
		t.Fatal(err)
	}
	for _, edit := range [][2]string{
		{`1,`, `"1",`}, {`7`, `7.0`}, {`true`, `"True"`}, {`OPEN`, `open`}, {`TIMED_OUT`, `timed_out`}, {`"head"`, `"Head"`},
		{`T00:00:00Z`, ` 00:00:00Z`}, {`}]`, `,},]`}, {"\n", " // Why [\n"}, {`"number"`, `"later": [1], "number"`},
	} {
		if got, err := snapshotjob.Parse(strings.ReplaceAll(savedSnapshot, edit[0], edit[1])); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %s: got %+v, %v", edit[1], got, err)
		}
	}
}

func TestASnapshotsMistakesAreNamed(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{`7`, `"seven"`}:               `line 2: number must be a whole number, but is "seven"`,
		{`"e2e"`, `["e2e"]`}:           `line 3: name must be text in quotes, but is ["e2e"]`,
		{`00Z`, `00`}:                  `line 1: taken_at must be a time such as`,
		{`"value": [`, `"value": [1,`}: `line 3: value must be an object, but is 1`,
		{`7`, `NaN`}:                   `line 2: not valid JSON`,
	} {
		if _, err := snapshotjob.Parse(strings.Replace(savedSnapshot, edit[0], edit[1], 1)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("with %s: got %v, want %s", edit[1], err, want)
		}
	}
}

func FuzzParseSnapshot(f *testing.F) {
	f.Add(savedSnapshot)
	f.Fuzz(func(t *testing.T, text string) {
		snapshot, err := snapshotjob.Parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") && !strings.HasPrefix(err.Error(), "this ") {
				t.Errorf("the error names no line: %v", err)
			}
			return
		}
		stored, err := json.Marshal(snapshot)
		if err != nil {
			t.Fatal(err)
		}
		again, err := snapshotjob.Parse(string(stored))
		if twice, _ := json.Marshal(again); err != nil || !bytes.Equal(stored, twice) {
			t.Errorf("stored as %s, then as %s, %v", stored, twice, err)
		}
	})
}
