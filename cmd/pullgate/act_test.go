package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

// The Action's repository, and the commit of its one release.
const (
	actionRepo    = "acme/pullgate"
	releaseTag    = "v1.2.3"
	releaseCommit = "1234567890abcdef1234567890abcdef12345678"
	laterCommit   = "fedcba0987654321fedcba0987654321fedcba09"
)

// A runner runs workflows under the real act, without Docker. The fake GitHub
// also serves the Action's repository.
type runner struct {
	*user
	// source is the Action's folder, and tools is first on the job's PATH.
	source, tools string
	// served holds the repository's files by path, such as "/releases/download/v1.2.3/checksums.txt".
	served map[string]string
}

func newRunner(t *testing.T, world github.World) *runner {
	t.Helper()
	if _, err := exec.LookPath("act"); err != nil || runtime.GOOS == "windows" {
		const note = "needs the act program on PATH: .ci/run shows how to install it"
		if os.Getenv("PULLGATE_TEST_ALL") != "" {
			t.Fatal(note)
		}
		t.Skip(note)
	}
	t.Parallel()
	r := &runner{user: newUser(t, world), source: t.TempDir(), tools: t.TempDir()}
	for _, file := range []string{"action.yml", "action/install.sh", "action/cache/action.yml", "go.mod", "go.sum", "cmd/pullgate/main.go", "internal/imports_test.go"} {
		r.put(filepath.Join(r.source, file), r.read(filepath.Join("../..", file)))
	}
	// The program is this test binary, behind a script that is quick to pack.
	program, err := exec.LookPath("pullgate")
	r.must(err)
	launcher := fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", program)
	r.served = releaseFiles(t, launcher)
	// A real build takes minutes, so this go writes the same script to the folder after -o.
	r.put(filepath.Join(r.tools, "built"), launcher)
	r.put(filepath.Join(r.tools, "go"), `#!/bin/sh
test -f cmd/pullgate/main.go || exit 1
while [ "$1" != -o ]; do shift; done
mkdir -p "$2" && cp "$(dirname "$0")/built" "$2/pullgate"
`)
	r.server.Before(func(request github.Request) *github.Reply {
		path, ours := strings.CutPrefix(request.Path, "/"+actionRepo)
		if !ours {
			return nil
		}
		if request.Header.Get("Authorization") != "" {
			t.Errorf("%s got a token", request.URL)
		}
		body, found := r.served[path]
		if !found {
			return &github.Reply{Status: http.StatusNotFound}
		}
		return &github.Reply{Header: http.Header{"Content-Type": {"text/plain"}}, Body: body}
	})
	return r
}

const releaseFolder = "/releases/download/" + releaseTag + "/"

func archiveName() string {
	return fmt.Sprintf("pullgate_%s_%s_%s.tar.gz", releaseTag[1:], runtime.GOOS, runtime.GOARCH)
}

// releaseFiles returns an archive as GoReleaser lays it out, and the refs in git's dumb protocol.
func releaseFiles(t testing.TB, program string) map[string]string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	headerErr := archive.WriteHeader(&tar.Header{Name: strings.TrimSuffix(archiveName(), ".tar.gz") + "/pullgate", Mode: 0o755, Size: int64(len(program))})
	_, err := archive.Write([]byte(program))
	if err := errors.Join(headerErr, err, archive.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		releaseFolder + archiveName():   packed.String(),
		releaseFolder + "checksums.txt": fmt.Sprintf("%064d  other.zip\n%x  %s\n", 0, sha256.Sum256(packed.Bytes()), archiveName()),
		".git/HEAD":                     "ref: refs/heads/main\n",
		".git/info/refs": fmt.Sprintf("%[2]s\trefs/heads/main\n%[1]s\trefs/tags/v1\n%[4]s\trefs/tags/%[3]s\n%[1]s\trefs/tags/%[3]s^{}\n",
			releaseCommit, laterCommit, releaseTag, strings.Repeat("a", 40)),
	}
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) read(path string) string {
	u.t.Helper()
	data, err := os.ReadFile(path)
	u.must(err)
	return string(data)
}

func (u *user) put(path, text string) {
	u.t.Helper()
	u.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
}

type object = map[string]any

func pullOpened() object {
	return object{"action": "opened", "pull_request": object{"number": 1, "state": "open"}}
}

// example returns one of the example workflows, with the Action at a ref.
func (r *runner) example(name, ref string) string {
	return strings.ReplaceAll(r.read("../../examples/"+name), "OWNER/pullgate@SHA", actionRepo+"@"+ref)
}

// act runs a workflow for an event. It returns the log, and whether the run passed.
func (r *runner) act(workflow, event string, payload object, flags ...string) (log string, passed bool) {
	r.t.Helper()
	if payload["repository"] == nil {
		payload["repository"] = object{"id": 1, "full_name": github.DefaultRepo, "default_branch": "main"}
	}
	encoded, err := json.Marshal(payload)
	r.must(err)
	r.put(filepath.Join(r.dir, "event.json"), string(encoded))
	r.put(filepath.Join(r.dir, "workflow.yml"), workflow)
	args := []string{
		event, "--workflows", "workflow.yml", "--eventpath", "event.json", "--platform", "ubuntu-latest=-self-hosted",
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-",
		"--secret", "GITHUB_TOKEN=" + github.TokenActions, "--env", "GITHUB_REPOSITORY=" + github.DefaultRepo,
		"--env", "GITHUB_SERVER_URL=" + r.server.URL, "--env", "GITHUB_API_URL=" + r.server.URL, "--env", "GITHUB_GRAPHQL_URL=" + r.server.URL + "/graphql",
	}
	for _, ref := range []string{releaseTag, releaseCommit, laterCommit, "v1", "v9.9.9", "main"} {
		args = append(args, "--local-repository", fmt.Sprintf("%s@%s=%s", actionRepo, ref, r.source))
	}
	r.env = append(r.env, "PATH="+r.tools+":"+os.Getenv("PATH"), "NO_PROXY=127.0.0.1", "GIT_ALLOW_PROTOCOL=file:http",
		"ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://"+filepath.Join(r.tools, "no-docker"))
	end := r.exec("act", append(args, flags...)...)
	return end.stdout + end.stderr, end.status == 0
}

func (r *runner) statuses() string {
	var all []string
	for _, status := range r.server.Pull(1).Statuses {
		all = append(all, status.Context+" "+status.State)
	}
	return strings.Join(all, ", ")
}

func TestTheActionDownloadsItsOwnVersionOrElseBuilds(t *testing.T) {
	const downloaded, built = "Downloaded pullgate " + releaseTag, "Building pullgate from source"
	for name, test := range map[string]struct {
		ref, want string
		flags     []string
	}{
		"a version":                  {ref: releaseTag, want: downloaded},
		"a released commit":          {ref: releaseCommit, want: downloaded},
		"a moving tag":               {ref: "v1", want: downloaded},
		"a branch ahead of the tag":  {ref: "main", want: built},
		"a version with no release":  {ref: "v9.9.9", want: built},
		"a forge that names no home": {ref: releaseTag, want: built, flags: []string{"--env", "FORGEJO_ACTIONS=yes"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, github.World{})
			log, passed := r.act(r.example("gate.yml", test.ref), "schedule", object{}, test.flags...)
			if !passed || !strings.Contains(log, test.want) || strings.Contains(log, downloaded) == strings.Contains(log, built) || r.statuses() != "pullgate/ready SUCCESS" {
				t.Errorf("published %q:\n%s", r.statuses(), log)
			}
		})
	}
}

func TestAWrongChecksumStopsTheRun(t *testing.T) {
	for name, checksums := range map[string]string{"wrong": fmt.Sprintf("%064d  %s\n", 0, archiveName()), "missing": "<html>"} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, github.World{})
			r.served[releaseFolder+"checksums.txt"] = checksums
			log, passed := r.act(r.example("gate.yml", releaseTag), "schedule", object{})
			if passed || !strings.Contains(log, "does not match the checksums.txt") || strings.Contains(log, "Building") || len(r.server.Requests()) != 2 {
				t.Errorf("after %d requests:\n%s", len(r.server.Requests()), log)
			}
		})
	}
}

func TestTheCacheStepBuildsForTheAction(t *testing.T) {
	r := newRunner(t, github.World{})
	// GitHub's own actions are replaced by one that does nothing, which is a cache miss.
	idle := t.TempDir()
	for _, folder := range []string{".", "restore", "save"} {
		r.put(filepath.Join(idle, folder, "action.yml"), "runs: {using: composite, steps: [{run: 'true', shell: bash}]}")
	}
	var flags []string
	for line := range strings.Lines(r.read("../../action/cache/action.yml")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "uses:" {
			flags = append(flags, "--local-repository", strings.NewReplacer("/restore", "", "/save", "").Replace(words[1])+"="+idle)
		}
	}
	workflow := strings.Replace(r.example("gate.yml", "main"), "    steps:\n", "    steps:\n      - uses: "+actionRepo+"/action/cache@main\n", 1)
	if log, passed := r.act(workflow, "schedule", object{}, flags...); !passed || strings.Count(log, "Building pullgate from source") != 1 || r.statuses() != "pullgate/ready SUCCESS" {
		t.Errorf("published %q:\n%s", r.statuses(), log)
	}
}

func TestTheExampleWorkflowsRun(t *testing.T) {
	conflicted := []github.File{{Path: "cart/total.go", Content: "package cart\n\n<<<<<<< HEAD\nvar a = 1\n=======\nvar a = 2\n>>>>>>> other\n"}}
	failing := []github.Check{{Name: "test", Conclusion: "FAILURE"}}
	for name, test := range map[string]struct {
		pull    github.Pull
		event   string
		payload object
		passes  bool
		// write is part of the path of a write that the run must make. Without one, it must make none.
		write string
	}{
		"gate.yml":   {github.Pull{Checks: failing}, "workflow_dispatch", object{"inputs": object{"pr_number": "1"}}, true, "/statuses/"},
		"relay.yml":  {github.Pull{}, "pull_request", pullOpened(), true, ""},
		"simple.yml": {github.Pull{Checks: failing}, "pull_request", pullOpened(), false, ""},
		"review.yml": {github.Pull{Files: conflicted}, "pull_request", pullOpened(), false, "/pulls/1/reviews"},
		"triage.yml": {github.Pull{Fork: "alice"}, "schedule", object{}, true, "/issues/1/labels"},
		"merge.yml": {github.Pull{Labels: []string{"automerge"}, Events: []github.Event{{Labeled: "automerge"}}}, "workflow_run", object{
			"action": "completed", "workflow_run": object{"event": "workflow_run", "conclusion": "success", "head_sha": github.OldCommit},
		}, true, "/pulls/1/merge"},
		"commands.yml": {github.Pull{}, "issue_comment", object{
			"action": "created", "issue": object{"number": 1, "state": "open", "pull_request": object{"url": "pulls/1"}},
			"comment": object{"body": "/pullgate ready", "user": object{"login": "bob"}},
		}, true, "/statuses/"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t, github.With(&test.pull))
			log, passed := r.act(r.example(name, releaseTag), test.event, test.payload)
			var paths []string
			for _, request := range r.server.Requests() {
				if request.IsWrite() {
					paths = append(paths, request.Path)
				}
			}
			writes := strings.Join(paths, "\n")
			ran := strings.Contains(log, "Run Main Run pullgate") || name == "relay.yml"
			if !ran || passed != test.passes || !strings.Contains(writes, test.write) || test.write == "" && writes != "" {
				t.Errorf("passed: %t, writes:\n%s\n%s", passed, writes, log)
			}
		})
	}
}
