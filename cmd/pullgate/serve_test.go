//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pullgate/internal/fake/database"
	"pullgate/internal/fake/github"
)

const webhookSecret = "loopback-secret"

// A replica is a process of pullgate serve.
type replica struct {
	t       testing.TB
	url     string
	process *os.Process
	client  *http.Client
	// wait returns how it ended, and all that it logged.
	wait func() (*os.ProcessState, string)
}

func startReplica(t testing.TB, binary string, env []string, args ...string) *replica {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	command.Dir, command.Env = t.TempDir(), slices.Concat(env, []string{"PULLGATE_WEBHOOK_SECRET=" + webhookSecret, "PATH=" + os.Getenv("PATH")})
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	var line struct{ Msg, Address string }
	lines := bufio.NewScanner(io.TeeReader(stderr, &log))
	for line.Msg != "listening" && lines.Scan() {
		_ = json.Unmarshal(lines.Bytes(), &line) // What is not JSON is shown below.
	}
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = log.ReadFrom(stderr) })
	r := &replica{t: t, url: "http://" + line.Address, process: command.Process, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}}
	r.wait = sync.OnceValues(func() (*os.ProcessState, string) {
		copying.Wait()
		_ = command.Wait() // The state tells how it ended.
		return command.ProcessState, log.String()
	})
	t.Cleanup(func() {
		if _, log := r.wait(); t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(len(log)-8000, 0):])
		}
	})
	if line.Msg != "listening" {
		t.Fatal("the server did not start")
	}
	return r
}

// deliver reports whether a delivery was acknowledged.
func (r *replica) deliver(delivery github.Delivery) bool {
	status, err := delivery.Send(r.t.Context(), r.client, r.url+"/webhook", webhookSecret)
	return err == nil && status == http.StatusAccepted
}

func (r *replica) get(path, token string) string {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.url+path, nil)
	if err != nil {
		r.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := r.client.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		r.t.Fatalf("%s: %s, %v", path, response.Status, err)
	}
	return string(body)
}

// metric sums the series that start with a text.
func (r *replica) metric(prefix string) (sum float64) {
	for line := range strings.Lines(r.get("/metrics", "")) {
		if strings.HasPrefix(line, prefix) {
			value, _ := strconv.ParseFloat(strings.Fields(line)[1], 64)
			sum += value
		}
	}
	return sum
}

// drain waits until no task is left, and returns how long that took.
func (r *replica) drain(patience time.Duration) time.Duration {
	r.t.Helper()
	started := time.Now()
	for r.metric("pullgate_tasks") > 0 {
		if time.Sleep(200 * time.Millisecond); time.Since(started) > patience {
			r.t.Fatalf("tasks are left after %s", patience)
		}
	}
	return time.Since(started)
}

// asApp returns the variables that make a server the fake's App.
func asApp(t testing.TB) []string {
	key := filepath.Join(t.TempDir(), "app.pem")
	if err := os.WriteFile(key, github.AppKey(), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{fmt.Sprint("PULLGATE_APP_ID=", github.OwnAppID), "PULLGATE_APP_KEY_FILE=" + key, "GH_TOKEN="}
}

func policyFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "org.yml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestServeRefusesABadSetUp(t *testing.T) {
	server := github.Start(t, github.World{})
	for _, test := range []struct {
		env, args []string
		want      string
	}{
		{env: []string{"PULLGATE_WEBHOOK_SECRET="}, want: "set PULLGATE_WEBHOOK_SECRET"},
		{env: []string{"GH_TOKEN="}, want: "no token"},
		{env: []string{"PULLGATE_APP_ID=7"}, want: "needs both"},
		{env: []string{"PULLGATE_APP_ID=7", "PULLGATE_APP_KEY_FILE=hunter2"}, want: "cannot read the file"},
		{env: []string{"PULLGATE_APP_ID=7", "PULLGATE_APP_KEY_FILE=" + policyFile(t, "hunter2")}, want: "not an RSA private key"},
		{env: asApp(t), args: []string{"--repo", "acme/shop"}, want: "an App serves the repositories"},
		{args: []string{"--repo", "shop"}, want: "OWNER/REPO"},
		{args: []string{"--policy", policyFile(t, "serve: {fix: true}")}, want: `org.yml:1: unknown key "fix"`},
		{args: []string{"--db", "mysql://gate:hunter2@127.0.0.1/gate"}, want: "postgres:// URL"},
		{args: []string{"--listen", strings.TrimPrefix(server.URL, "http://")}, want: "--listen"},
		{args: []string{"--daily-budget-usd", "-1"}, want: "below zero"},
		{args: []string{"--sweep", "1ms"}, want: "a second or more"},
	} {
		command := exec.CommandContext(t.Context(), "pullgate", append([]string{"serve", "--listen", "127.0.0.1:0"}, test.args...)...)
		command.Dir, command.Env = t.TempDir(), slices.Concat(isolated(t, server), []string{"PULLGATE_WEBHOOK_SECRET=" + webhookSecret}, test.env)
		if out, err := command.CombinedOutput(); err == nil || !bytes.Contains(out, []byte(test.want)) || bytes.Contains(out, []byte("hunter2")) {
			t.Errorf("%+v: got %v: %s", test, err, out)
		}
	}
}

func TestServeRunsAsAnAppAndStopsCleanly(t *testing.T) {
	t.Parallel()
	world := github.With(&github.Pull{Draft: true})
	world.App.Installations = []github.Installation{{ID: 11, Repos: []string{github.DefaultRepo}}}
	server := github.Start(t, world)
	gate := startReplica(t, "pullgate", append(isolated(t, server), asApp(t)...), "--verbose", "--policy", policyFile(t, "ready: {signals: {draft: off}}"))
	if !gate.deliver(github.PullDelivery(github.DefaultRepo, 11, 1)) {
		t.Fatal("the delivery was refused")
	}
	gate.drain(time.Minute)
	if checks := server.Pull(1).Checks; len(checks) != 2 || checks[1].Name != "pullgate/ready" || checks[1].Conclusion != "SUCCESS" {
		t.Errorf("the checks are %+v", checks)
	}
	if err := gate.process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	ended, log := gate.wait()
	if !ended.Success() {
		t.Errorf("%v, want status 0", ended)
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, webhookSecret) || strings.Contains(line, github.InstallationToken(11)) {
			t.Errorf("logged %s", line)
		}
	}
}

func TestSIGKILLUnderLoadLosesAndRepeatsNothing(t *testing.T) {
	database.Postgres(t) // Without it all are skipped, since each waits for a lease to run out.
	t.Parallel()
	for _, write := range []string{"comments", "reviews"} {
		t.Run("sqlite/"+write, func(t *testing.T) { testKill(t, write, database.SQLite(t), 1) })
		t.Run("postgres/"+write, func(t *testing.T) { testKill(t, write, database.Postgres(t), 2) })
	}
}

// testKill leaves the work to the other replica or, if there is none, starts one.
func testKill(t *testing.T, write, address string, replicaCount int) {
	t.Parallel()
	const pulls = 16 // Their writes fit into GitHub's limit for one minute.
	world := github.World{Faults: github.Faults{Latency: 50 * time.Millisecond}}
	for range pulls {
		world.Pulls = append(world.Pulls, &github.Pull{Files: []github.File{{Path: "cart.go", Content: "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"}}})
	}
	server := github.Start(t, world)
	launch := func(token string) *replica {
		return startReplica(t, "pullgate", append(isolated(t, server), "GH_TOKEN="+token), "--db", address,
			"--sweep", "0", "--model", "none", "--policy", policyFile(t, "serve: {check: true, review: true}"))
	}
	// Both tokens are one person's, and tell the fake which replica is asking.
	tokens, replicas := []string{github.TokenWrite, github.TokenAdmin}, map[string]*replica{}
	for _, token := range tokens[:replicaCount] {
		replicas[token] = launch(token)
	}

	acknowledged, victim := killUnderLoad(server, replicas, pulls, write)
	if victim == "" {
		t.Fatalf("no replica wrote any %s", write)
	}
	survivor := replicas[tokens[1-slices.Index(tokens, victim)]]
	if survivor == nil {
		survivor = launch(victim)
	}
	t.Logf("the work was done %s after the kill", survivor.drain(5*time.Minute).Round(time.Second))
	for number := 1; number <= pulls; number++ {
		const want = "comments map[check:1], 1 thread, map[pullgate/check:SUCCESS pullgate/ready:FAILURE]"
		if got := summary(server.Pull(number)); acknowledged[number].Load() && got != want {
			t.Errorf("#%d has %s, want %s", number, got, want)
		}
	}
}

// killUnderLoad sends deliveries until a replica's write has landed, and kills
// that replica before it can learn so. It returns the victim's token.
func killUnderLoad(server *github.Server, replicas map[string]*replica, pulls int, write string) (acknowledged []atomic.Bool, victim string) {
	var killed atomic.Bool
	var kill sync.Once
	server.After(func(request github.Request) *github.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/"+write) {
			kill.Do(func() {
				victim = strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
				_ = replicas[victim].process.Kill() // If it has ended, its deliveries fail the test.
				replicas[victim].wait()
				killed.Store(true)
			})
		}
		return nil
	})
	acknowledged = make([]atomic.Bool, pulls+1)
	var senders sync.WaitGroup
	for _, each := range replicas {
		for number := 1; number <= pulls; number++ {
			senders.Go(func() {
				for end := time.Now().Add(time.Minute); !killed.Load() && time.Now().Before(end); time.Sleep(30 * time.Millisecond) {
					if each.deliver(github.PullDelivery(github.DefaultRepo, 0, number)) {
						acknowledged[number].Store(true)
					}
				}
			})
		}
	}
	senders.Wait()
	return acknowledged, victim
}

// summary counts what pullgate has said on a pull request, and gives its last results.
func summary(pull github.Pull) string {
	comments, states := map[string]int{}, map[string]string{}
	for _, comment := range pull.Comments {
		_, marker, _ := strings.Cut(comment.Body, "<!-- pullgate:")
		comments[strings.Fields(marker + " nobody")[0]]++
	}
	for _, status := range pull.Statuses {
		states[status.Context] = status.State
	}
	return fmt.Sprintf("comments %v, %d thread, %v", comments, len(pull.Threads), states)
}
