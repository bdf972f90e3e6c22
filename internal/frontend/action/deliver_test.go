package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/dispatch"
	"pullgate/internal/fake/github"
	"pullgate/internal/fake/hostile"
)

func TestOtherPeoplesTextGivesTheRunnerNoCommand(t *testing.T) {
	text := hostile.All().Text
	files := conflicted()
	files[0].Path = "a,line=9::b%0A.go"
	r := newRig(t, github.TokenActions, github.With(&github.Pull{
		Fork: "zoe", Title: text, Body: text, Files: files,
		Checks:  []github.Check{{Name: text, Conclusion: "FAILURE", Title: text}},
		Threads: []github.Thread{{Comments: []github.Comment{{Body: text}}}},
	}))
	r.set("INPUT_JOBS=ready,check,review,triage")
	for _, on := range []trigger{onPull("opened"), onSchedule(), onDispatch(object{"pr_number": text})} {
		got := r.run(on)
		for _, line := range workflowCommands(got.log) {
			head, _, _ := strings.Cut(line[2:], "::")
			head = strings.Replace(head, "file=a%2Cline=9%3A%3Ab%250A.go,line=3,endLine=3,", "", 1)
			if ours := strings.HasPrefix(head, "error title=") || strings.HasPrefix(head, "warning title="); !ours || strings.Contains(line, "##[") {
				t.Errorf("%s: the runner would obey %q", on.name, line)
			}
		}
		if strings.ContainsAny(got.log+got.summary+got.outputs["json"], "\x1b\r") || strings.Contains(got.summary, "\n<script>") || got.outputs["verdict"] == "MERGE" {
			t.Errorf("%s: %s", on.name, got)
		}
		if on.name == "pull_request" && decoded[map[string]object](r, got)["ready"]["title"] != text {
			t.Errorf("the title did not survive in %s", got.outputs["json"])
		}
	}
}

func TestAnAnnotationIsOneLine(t *testing.T) {
	got := annotation{level: levelError, title: "a: b,\nc", message: "100%\r\n::d", path: "e,f", line: 1, endLine: 2}.command()
	if want := "::error file=e%2Cf,line=1,endLine=2,title=a%3A b%2C c::100%25%0A: :d\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoFindingCrowdsOutAFailure(t *testing.T) {
	var r report
	for i := range 12 {
		r.annotate(annotation{level: levelError, message: fmt.Sprint("finding ", i)})
	}
	r.fail(errors.New("the write failed"))
	lines := workflowCommands(r.logText())
	if len(lines) != maxAnnotationsOfLevel+1 || !strings.HasSuffix(lines[0], "the write failed") || !strings.Contains(lines[len(lines)-1], "3 more") {
		t.Errorf("got %q", lines)
	}
}

func TestAHugeReportKeepsToGitHubsLimits(t *testing.T) {
	huge := strings.Repeat("é line\n", maxSummaryBytes/4)
	r := report{named: []string{dispatch.Ready}, jobs: []*results{{job: dispatch.Ready, pages: []string{huge}, values: []any{huge}}}}
	if summary := r.summary(); len(summary) > maxSummaryBytes || !strings.HasPrefix(summary, cutNote) || !strings.HasSuffix(summary, "é line\n") {
		t.Errorf("a summary of %d bytes", len(summary))
	}
	if encoded, err := r.json(); err != nil || encoded != tooLarge || !json.Valid([]byte(encoded)) {
		t.Errorf("json of %d bytes, %v", len(encoded), err)
	}
}
