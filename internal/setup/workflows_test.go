package setup

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"pullgate/internal/pr"
	"pullgate/internal/render"
)

var update = flag.Bool("update", false, "rewrite the example workflows")

const (
	examples = "../../examples/"
	gatePath = ".github/workflows/pullgate.yml"
)

func TestTheExamplesAreWhatInitWrites(t *testing.T) {
	for folder, dialect := range map[string]pr.Dialect{"": {}, "gitea/": {Name: pr.Gitea}, "forgejo/": {Name: pr.Forgejo}} {
		facts := workTree(t, map[string]string{dialect.Conventions().Workflows + "/ci.yml": "name: CI\non: pull_request\n"})
		facts.Dialect = dialect
		jobs := map[bool][]Job{true: {Ready, Review, Triage, Merge, Commands}, false: {Ready, Merge}}[dialect.IsGitHub()]
		result, err := Plan(facts, Options{Workflow: true, Jobs: jobs})
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range result.Files {
			name := strings.NewReplacer("pullgate-", "", "pullgate", "gate").Replace(filepath.Base(file.Path))
			path, want := examples+folder+name, file.Content
			if *update {
				_ = os.MkdirAll(filepath.Dir(path), 0o755)
				_ = os.WriteFile(path, []byte(want), 0o644)
			}
			if got, err := os.ReadFile(path); err != nil || string(got) != want {
				t.Errorf("%s is out of date (%v): run `go test ./internal/setup -update`", path, err)
			}
		}
	}
}

func TestEachExampleHasExactlyThePermissionsOfItsJobs(t *testing.T) {
	paths, _ := filepath.Glob(examples + "*.yml")
	var seen []Job
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		facts := workTree(t, map[string]string{gatePath: string(text)})
		for _, step := range facts.Steps() {
			seen = append(seen, step.Jobs...)
			want := Circumstances{Policy: facts.Policy, Unpublished: step.Unpublished}.Permissions(step.Jobs...)
			if !slices.Equal(step.Permissions.Lines(), want.Lines()) {
				t.Errorf("%s has %q, want %q", path, step.Permissions.Lines(), want.Lines())
			}
		}
	}
	if lacking := jobsWhere(func(job Job) bool { return job != Check && !slices.Contains(seen, job) }); len(lacking) > 0 {
		t.Errorf("no example runs %q", lacking)
	}
}

func TestPermissionsFollowThePolicy(t *testing.T) {
	facts := workTree(t, map[string]string{".pullgate.yml": "ready: {check: true, security: {code_scanning: true}}\nnudge: {after: 2d}"})
	if gate := planned(t, facts, gatePath); !strings.Contains(gate, "security-events: read\n") || !strings.Contains(gate, "issues: read\n") || !strings.Contains(gate, "pull-requests: write\n") {
		t.Error(gate)
	}
	if app := facts.AppPermissions([]Job{Merge}); app["checks"] != Write || app["statuses"] != Read || app["actions"] != Write {
		t.Errorf("the App gets %v", app)
	}
	if app := workTree(t, nil).AppPermissions([]Job{Ready}); app["contents"] != Read || app["pull-requests"] != Read || app["issues"] != Read {
		t.Errorf("an App that only judges gets %v", app)
	}
}

func TestNoPlaceholderIsLeftThatCouldBeFilledIn(t *testing.T) {
	github, gitea := pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}, pr.Dialect{Name: pr.Gitea, URL: "https://git.example.com/code"}
	release := Action{Server: "https://github.com", Repo: "makers/pullgate", Ref: "v1.2.3"}
	earlier := map[string]string{".github/workflows/old.yml": "on: schedule\njobs: {a: {steps: [{uses: tools/pullgate@v1}]}}"}
	for name, test := range map[string]struct {
		repo               pr.Repo
		dialect            pr.Dialect
		build              Action
		files              map[string]string
		uses, releasesFrom string
	}{
		"a release":               {repo: github, build: release, uses: "makers/pullgate@v1.2.3"},
		"on Enterprise Server":    {repo: pr.Repo{Host: "ghe.example.com", Owner: "acme"}, build: release, uses: "makers/pullgate@v1.2.3", releasesFrom: "https://github.com/makers/pullgate"},
		"on Gitea":                {repo: github, dialect: gitea, build: release, uses: "https://github.com/makers/pullgate@v1.2.3", releasesFrom: "https://github.com/makers/pullgate"},
		"out of GitHub's reach":   {repo: github, build: Action{Server: gitea.URL, Repo: "a/pullgate", Ref: "v1.2.3"}, uses: "acme/pullgate@v1.2.3"},
		"built from a clone":      {repo: github, build: Action{Ref: "abc123"}, uses: "acme/pullgate@abc123"},
		"a clone's, on Gitea":     {repo: github, dialect: gitea, uses: gitea.URL + "/acme/pullgate@main", releasesFrom: gitea.URL + "/acme/pullgate"},
		"like the other workflow": {repo: github, build: release, files: earlier, uses: "tools/pullgate@v1"},
		"no remote":               {build: Action{Ref: "abc123"}, uses: "OWNER/pullgate@abc123"},
	} {
		facts := workTree(t, test.files)
		facts.Repo, facts.Dialect, facts.Build = test.repo, test.dialect, test.build
		gate := planned(t, facts, test.dialect.Conventions().Workflows+"/pullgate.yml")
		var parsed struct {
			Jobs map[string]struct {
				Steps []struct {
					Uses string
					With map[string]string
				}
			}
		}
		if err := yaml.Unmarshal([]byte(gate), &parsed); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, gate)
		}
		step := parsed.Jobs["gate"].Steps[0]
		if step.Uses != test.uses || step.With["releases-from"] != test.releasesFrom || strings.Contains(gate, "FILL IN") != (name == "no remote") {
			t.Errorf("%s:\n%s", name, gate)
		}
	}
}

func TestOtherForgesKeepTheFolderAndTheRunnerThatTheyUse(t *testing.T) {
	facts := workTree(t, map[string]string{".github/workflows/ci.yml": "name: CI\non: push\njobs: {test: {runs-on: debian-13}}"})
	for _, name := range []string{pr.Gitea, pr.Forgejo} {
		facts.Dialect.Name = name
		if gate := planned(t, facts, gatePath); !strings.Contains(gate, "runs-on: debian-13\n") {
			t.Errorf("%s:\n%s", name, gate)
		}
	}
}

func TestAGateThatExistsIsToldWhatToAdd(t *testing.T) {
	facts := workTree(t, map[string]string{gatePath: planned(t, workTree(t, nil), gatePath)})
	result, err := Plan(facts, Options{Workflow: true, Jobs: []Job{Check}})
	if err != nil {
		t.Fatal(err)
	}
	if text := result.Text(render.Terminal{}); !strings.Contains(text, "set `jobs: ready,check`") || !strings.Contains(text, "pull-requests: write") {
		t.Error(text)
	}
}

func TestTheGateListsWhatChecksPullRequests(t *testing.T) {
	for text, want := range map[string]string{
		"name: Test\non: [push]":                           "Test",
		"name: Test\n'on': {pull_request_target: }":        "Test",
		"name: Test\non: {push: }":                         "Test",
		"name: Test\non: {push: {branches: ['**']}}":       "Test",
		"name: Test\non: {push: {branches-ignore: [wip]}}": "Test",
		"name: Deploy\non: {push: {branches: [main]}}":     "",
		"name: Release\non: {push: {tags: [v*]}}":          "",
		"name: Nightly\non: {schedule: []}":                "",
		"name: [broken":                                    "",
		"on: pull_request":                                 ".github/workflows/it.yaml",
		"name: 'C++ [fast]'\non: pull_request":             `C\+\+ \[fast\]`,
		"name: 'No'\non: pull_request":                     "No",
		"name: \"a, b: #c\\nd\"\non: pull_request":         "a, b: #c\nd",
	} {
		var gate struct {
			On struct {
				Run struct{ Workflows []string } `yaml:"workflow_run"`
			}
		}
		err := yaml.Unmarshal([]byte(planned(t, workTree(t, map[string]string{".github/workflows/it.yaml": text}), gatePath)), &gate)
		if got := gate.On.Run.Workflows; err != nil || got[0] != "pullgate relay" || strings.Join(got[3:], "|") != want {
			t.Errorf("%q: listed %q, %v", text, got, err)
		}
	}
}
