package action

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
	"pullgate/internal/load"
	"pullgate/internal/ready"
)

type object = map[string]any

// ownRun is the run that each step is a job of.
const ownRun = 900

// A rig is a loader whose GitHub is a fake.
type rig struct {
	t testing.TB
	*github.Server
}

func newRig(t testing.TB, token string, world github.World) *rig {
	t.Helper()
	r := &rig{t: t, Server: github.Start(t, world)}
	// The tests may themselves be running in a workflow.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(INPUT|GITHUB|GH|RUNNER|LINEAR|ANTHROPIC|OPENAI)_|^PULLGATE_(MODEL|PRICE)$`).MatchString(name) {
			t.Setenv(name, "")
		}
	}
	r.set(r.Env(token)...)
	r.set("HOME="+t.TempDir(), "XDG_CACHE_HOME="+t.TempDir(), "GIT_ALLOW_PROTOCOL=file",
		"GITHUB_REPOSITORY="+github.DefaultRepo, fmt.Sprint("GITHUB_RUN_ID=", ownRun), "GITHUB_WORKFLOW=Gate", "RUNNER_NAME=ours")
	return r
}

func (r *rig) set(variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		r.t.Setenv(name, value)
	}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// A trigger is an event's name and its payload, less the repository.
type trigger struct {
	name    string
	payload object
}

func onPull(action string) trigger {
	return trigger{"pull_request", object{"action": action, "pull_request": object{"number": 1, "state": "open"}}}
}

func onComment(by, body string) trigger {
	return trigger{"issue_comment", object{
		"action": "created", "issue": object{"number": 1, "state": "open", "pull_request": object{}},
		"comment": object{"body": body, "user": object{"login": by}, "author_association": "MEMBER"},
	}}
}

func onDispatch(inputs object) trigger { return trigger{"workflow_dispatch", object{"inputs": inputs}} }

func onSchedule() trigger { return trigger{"schedule", object{"schedule": "17 * * * *"}} }

// onWork is an event whose payload has its own name as a key, as a run's and a suite's have.
func onWork(name, action string, work object) trigger {
	return trigger{name, object{"action": action, name: work}}
}

// An outcome is all that a step leaves with the runner.
type outcome struct {
	fails        ready.Verdict
	err          error
	log, summary string
	outputs      map[string]string
}

func (o outcome) String() string {
	return fmt.Sprintf("fails on %q, error %v, verdict %q\n--- log\n%s--- summary\n%s", o.fails, o.err, o.outputs["verdict"], o.log, o.summary)
}

func (r *rig) run(on trigger) outcome {
	r.t.Helper()
	payload := maps.Clone(on.payload)
	if on.name != "schedule" {
		payload["repository"] = object{"id": 1, "full_name": github.DefaultRepo}
	}
	encoded, err := json.Marshal(payload)
	r.must(err)
	dir := r.t.TempDir()
	event, summary, outputs := filepath.Join(dir, "event"), filepath.Join(dir, "summary"), filepath.Join(dir, "outputs")
	r.must(os.WriteFile(event, encoded, 0o600))
	r.set("GITHUB_EVENT_NAME="+on.name, "GITHUB_EVENT_PATH="+event, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+outputs)

	var log strings.Builder
	var got outcome
	got.fails, got.err = Run(r.t.Context(), load.Settings{Dir: r.t.TempDir()}, &log)
	got.log, got.summary, got.outputs = log.String(), r.read(summary), r.parseOutputs(r.read(outputs))
	return got
}

func (r *rig) read(path string) string {
	r.t.Helper()
	data, err := os.ReadFile(path)
	r.must(err)
	return string(data)
}

// parseOutputs reads as the runner does, and requires our two outputs and no other.
func (r *rig) parseOutputs(text string) map[string]string {
	r.t.Helper()
	outputs := map[string]string{}
	for text != "" {
		head, rest, _ := strings.Cut(text, "\n")
		name, delimiter, _ := strings.Cut(head, "<<")
		outputs[name], text, _ = strings.Cut(rest, "\n"+delimiter+"\n")
	}
	if names := slices.Sorted(maps.Keys(outputs)); !slices.Equal(names, []string{"json", "verdict"}) || !json.Valid([]byte(outputs["json"])) {
		r.t.Fatalf("the outputs are %q", outputs)
	}
	return outputs
}

// want requires a step with no error, its verdict, and texts in its summary.
func (r *rig) want(got outcome, verdict string, texts ...string) {
	r.t.Helper()
	if (got.err != nil) != (verdict == "ERROR") || got.outputs["verdict"] != verdict ||
		slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got.summary, text) }) {
		r.t.Errorf("want %q and %q, got: %s", verdict, texts, got)
	}
}

// wantPublished requires every status that was set on a pull request, in order, as "NAME STATE".
func (r *rig) wantPublished(number int, want ...string) {
	r.t.Helper()
	var got []string
	for _, status := range r.Pull(number).Statuses {
		got = append(got, strings.TrimPrefix(status.Context, "pullgate/")+" "+status.State)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("#%d has %q, want %q", number, got, want)
	}
}

// wantWrites counts the attempts, refused ones too.
func (r *rig) wantWrites(want int) {
	r.t.Helper()
	if got := slices.DeleteFunc(r.Requests(), func(request github.Request) bool { return !request.IsWrite() }); len(got) != want {
		r.t.Errorf("%d writes, want %d: %v", len(got), want, got)
	}
}

// change edits #1.
func (r *rig) change(edit func(*github.Pull)) {
	r.Update(func(world *github.World) { edit(world.Pull(1)) })
}

func decoded[Value any](r *rig, got outcome) (value Value) {
	r.t.Helper()
	r.must(json.Unmarshal([]byte(got.outputs["json"]), &value))
	return value
}

// workflowCommands returns the lines of a log that the runner would obey.
func workflowCommands(log string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }), func(line string) bool {
		return !strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.Contains(line, "##[")
	})
}

func configured(policy string, pulls ...*github.Pull) github.World {
	world := github.With(pulls...)
	world.Files = map[string]string{".pullgate.yml": policy}
	return world
}

func failingChecks() []github.Check { return []github.Check{{Name: "test", Conclusion: "FAILURE"}} }
func runningChecks() []github.Check { return []github.Check{{Name: "test", Status: "IN_PROGRESS"}} }

// conflicted is code in which a review finds a blocking defect with no model.
func conflicted() []github.File {
	return []github.File{{Path: "cart/total.go", Content: "package cart\n\n<<<<<<< HEAD\nvar a = 1\n=======\nvar a = 2\n>>>>>>> other\n"}}
}
