// Package giteatest runs a real Gitea for tests, on loopback.
//
// One server is started for each test binary, on first use, and stops when the
// binary exits. Each test gets a [Repo] of its own. These tests take minutes,
// so they run only with PULLGATE_TEST_ALL=1. Benchmarks always run.
package giteatest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// The accounts on the server.
const (
	// Admin administers the server and owns the organisation.
	Admin = "olga"
	// Gate runs pullgate. It may write but not administer, like the next three.
	Gate     = "gate"
	Author   = "alice"
	Reviewer = "bob"
	Second   = "carol"
	// Outsider has no role in any repository.
	Outsider = "oscar"
)

// Org owns every [Repo].
const Org = "acme"

// PageSize is the server's limit on a page. It is far below Gitea's default, so
// that tests cross pages with little data.
const PageSize = 10

const password = "loopback-only-9"

// settings keep Gitea's queues in memory, which is quicker. The queue of conflict checks stays on disk,
// as by default: in memory it can lose a pull request, which Gitea then never checks again.
const settings = `WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[api]
MAX_RESPONSE_ITEMS = %[3]d
DEFAULT_PAGING_NUM = %[3]d
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[git.config]
core.hooksPath = %[1]s/hooks
[queue]
TYPE = channel
[queue.pr_patch_checker]
TYPE = level
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`

// hook replaces the git hooks that Gitea installs. Those start the large program three times
// for each push, also for Gitea's own pushes, which they then ignore.
const hook = `#!/bin/sh
[ "$GITEA_INTERNAL_PUSH" = true ] || exec %q hook --config=%q %s
`

// supervise runs Gitea until standard input closes. That happens however the
// test binary ends, so neither a panic nor a time-out leaves a server behind.
const supervise = `"$1" --config "$2/app.ini" web >"$2/web.log" 2>&1 &
read -r _
kill -9 $!
wait
rm -rf "$2"`

// A server is the running Gitea.
type server struct {
	url    string
	tokens map[string]string
	// lifeline is the supervisor's standard input.
	lifeline io.Closer
}

var shared = sync.OnceValues(start)

func running(t testing.TB) *server {
	t.Helper()
	if _, benchmark := t.(*testing.B); !benchmark && os.Getenv("PULLGATE_TEST_ALL") == "" {
		t.Skip("needs the gitea program, which .ci/run installs; PULLGATE_TEST_ALL=1 runs it")
	}
	s, err := shared()
	if err != nil {
		t.Fatalf("cannot start Gitea: %v", err)
	}
	return s
}

func start() (*server, error) {
	ctx := context.Background()
	program, err := exec.LookPath("gitea")
	if err != nil {
		return nil, err
	}
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "giteatest-")
	if err != nil {
		return nil, err
	}
	if program, err = withinReach(program, dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &server{url: fmt.Sprintf("http://127.0.0.1:%d", port), tokens: map[string]string{}}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=gitea"}, unprivileged()
		return cmd
	}
	if err := install(dir, port, program, func(args ...string) *exec.Cmd { return command(program, args...) }); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	web := command("sh", "-c", supervise, "sh", program, dir)
	if s.lifeline, err = web.StdinPipe(); err != nil {
		return nil, err
	}
	if err := web.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(2 * time.Minute); s.call(ctx, "", http.MethodGet, "/version", nil, nil) != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(dir, "web.log"))
			return nil, fmt.Errorf("it does not answer: %s", log)
		}
	}
	return s, s.populate(ctx)
}

// install writes the settings, and creates the database with its administrator.
func install(dir string, port int, program string, gitea func(args ...string) *exec.Cmd) error {
	config := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(config, fmt.Appendf(nil, settings, dir, port, PageSize), 0o600); err != nil {
		return err
	}
	err := errors.Join(handOver(dir), handOver(config), os.Mkdir(filepath.Join(dir, "hooks"), 0o755))
	for _, name := range []string{"pre-receive", "post-receive"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "hooks", name), fmt.Appendf(nil, hook, program, config, name), 0o755))
	}
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", Admin, "--password", password, "--email", Admin + "@example.com"},
	} {
		if output, err := gitea(append([]string{"--config", config}, args...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("gitea %s: %w: %s", args[0], err, output)
		}
	}
	return nil
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Object is the body of a request.
type Object = map[string]any

// populate creates the accounts, and the organisation with its team of writers.
func (s *server) populate(ctx context.Context) (err error) {
	call := func(who, method, path string, body, reply any) {
		if err == nil {
			err = s.call(ctx, who, method, path, body, reply)
		}
	}
	for _, name := range []string{Admin, Gate, Author, Reviewer, Second, Outsider} {
		if name != Admin {
			call(Admin, http.MethodPost, "/admin/users", Object{"username": name, "password": password, "email": name + "@example.com", "must_change_password": false}, nil)
		}
		var token struct{ SHA1 string }
		call(name, http.MethodPost, "/users/"+name+"/tokens", Object{"name": "tests", "scopes": []string{"all"}}, &token)
		s.tokens[name] = token.SHA1
	}
	var team struct{ ID int }
	call(Admin, http.MethodPost, "/orgs", Object{"username": Org}, nil)
	call(Admin, http.MethodPost, "/orgs/"+Org+"/teams", Object{
		"name": "writers", "permission": "write", "includes_all_repositories": true, "units": []string{"repo.code", "repo.issues", "repo.pulls", "repo.actions"},
	}, &team)
	for _, name := range []string{Gate, Author, Reviewer, Second} {
		call(Admin, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, name), nil, nil)
	}
	return err
}

// call sends a request to the API as an account, or anonymously. A reply that is a string gets the whole text.
func (s *server) call(ctx context.Context, who, method, path string, body, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+"/api/v1"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// Only a password may create a token.
	if token := s.tokens[who]; token != "" && path != "/users/"+who+"/tokens" {
		request.Header.Set("Authorization", "token "+token)
	} else if who != "" {
		request.SetBasicAuth(who, password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, bytes.TrimSpace(answer))
	case reply == nil:
		return nil
	}
	if text, ok := reply.(*string); ok {
		*text = string(answer)
		return nil
	}
	return json.Unmarshal(answer, reply)
}
