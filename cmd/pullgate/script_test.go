package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"

	"pullgate/internal/fake/github"
	"pullgate/internal/fake/linear"
	"pullgate/internal/pr"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with cmp")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pullgate": main})
}

// TestScripts runs the transcripts in testdata/script. Each has a fake GitHub of
// its own, made from the archive's world.yml (a [github.World]), a writer's token,
// and GH_REPO. $HEAD1 and $SHORT1 name the head of pull request 1, and so on.
// An archive with a linear.yml (a [linear.World]) has a fake Linear too.
//
// Beside testscript's own commands there are:
//
//	exits STATUS PROGRAM ARG...    run a program, which must end with that status
//	requests COUNT [REGEXP]        count requests since the latest exits began
//	writes COUNT [REGEXP]          count writes since the script began
//	world [-after N] YAML          change the world, now or after N more requests
//	pull [-after N] NUMBER YAML    change one pull request likewise
//	clone DIR                      clone the repository, with origin/pull/N
//	put PATH STRING                commit a Go string's bytes to the default branch
//	resolve NUMBER LOGIN           resolve all threads of a pull request
//	show NUMBER | TICKET           print a pull request, an issue or a ticket as it is now
//
// A REGEXP is matched against "METHOD URL BODY". YAML is given in place, or as @FILE.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), Setup: setUp, UpdateScripts: *update,
		RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":    command(2, (*stage).exits),
			"requests": command(1, (*stage).requests),
			"writes":   command(1, (*stage).writes),
			"world":    command(1, (*stage).changeWorld),
			"pull":     command(2, (*stage).changePull),
			"clone":    command(1, (*stage).clone),
			"show":     command(1, (*stage).show),
			"put":      command(2, (*stage).put),
			"resolve":  command(2, (*stage).resolve),
		},
	})
}

// A stage is what one script plays on.
type stage struct {
	t      testing.TB
	server *github.Server
	// tracker is nil without a linear.yml.
	tracker *linear.Server
	// earlier is how many requests came before the latest program.
	earlier int
}

type stageKey struct{}

func setUp(env *testscript.Env) error {
	var world github.World
	declared, err := os.ReadFile(filepath.Join(env.WorkDir, "world.yml"))
	if err == nil {
		err = yaml.UnmarshalWithOptions(declared, &world, yaml.Strict())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("world.yml: %w", err)
	}
	t := env.T().(testing.TB)
	s := &stage{t: t, server: github.Start(t, world)}
	env.Values[stageKey{}] = s
	env.Vars = append(env.Vars, isolated(t, s.server)...)
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	s.exportHeads(env.Setenv)
	return s.startTracker(env)
}

// isolated returns the variables that give a program the fake and nothing else:
// no other host, and none of the user's settings.
func isolated(t testing.TB, server *github.Server) []string {
	env := slices.Concat(server.Env(github.TokenWrite), offline(t))
	server.View(func(world *github.World) { env = append(env, "GH_REPO="+world.Name) })
	return env
}

// offline returns the variables that keep a program on loopback, and from the user's settings.
func offline(t testing.TB) []string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	closed, home := "http://"+listener.Addr().String(), t.TempDir()
	return []string{
		"HTTP_PROXY=" + closed, "HTTPS_PROXY=" + closed, "HOME=" + home, "GH_CONFIG_DIR=" + home,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=Maya", "GIT_AUTHOR_EMAIL=maya@example.com", "GIT_COMMITTER_NAME=Maya", "GIT_COMMITTER_EMAIL=maya@example.com",
		"GORACE=atexit_sleep_ms=0",
	}
}

func (s *stage) exportHeads(setenv func(name, value string)) {
	s.server.View(func(world *github.World) {
		for _, pull := range world.Pulls {
			setenv(fmt.Sprint("HEAD", pull.Number), pull.HeadOID)
			setenv(fmt.Sprint("SHORT", pull.Number), pr.Short(pull.HeadOID))
		}
	})
}

func command(minArgs int, run func(*stage, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(script *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			script.Fatalf("this command takes %d or more arguments, and no !", minArgs)
		}
		run(script.Value(stageKey{}).(*stage), script, args)
	}
}

func number(script *testscript.TestScript, text string) int {
	parsed, err := strconv.Atoi(text)
	script.Check(err)
	return parsed
}

func (s *stage) exits(script *testscript.TestScript, args []string) {
	s.earlier = len(s.server.Requests())
	expectStatus(script, args)
}

func expectStatus(script *testscript.TestScript, args []string) {
	status, err := 0, script.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exited.ExitCode(), nil
	}
	script.Check(err)
	if want := number(script, args[0]); status != want {
		script.Fatalf("exit status %d, want %d", status, want)
	}
}

func (s *stage) requests(script *testscript.TestScript, args []string) {
	expectCount(script, s.server.Requests()[s.earlier:], args)
}

func (s *stage) writes(script *testscript.TestScript, args []string) {
	var writes []github.Request
	for _, request := range s.server.Requests() {
		if request.IsWrite() {
			writes = append(writes, request)
		}
	}
	expectCount(script, writes, args)
}

func expectCount(script *testscript.TestScript, requests []github.Request, args []string) {
	pattern, err := regexp.Compile(strings.Join(args[1:], " "))
	script.Check(err)
	var matched []string
	for _, request := range requests {
		if line := request.Method + " " + request.URL + " " + request.Body; pattern.MatchString(line) {
			matched = append(matched, fmt.Sprintf("%.200s", line))
		}
	}
	if want := number(script, args[0]); len(matched) != want {
		script.Fatalf("got %d, want %d:\n%s", len(matched), want, strings.Join(matched, "\n"))
	}
}

func (s *stage) changeWorld(script *testscript.TestScript, args []string) {
	after, args := cutAfter(script, args)
	s.change(script, after, args[0], func(world *github.World) any { return world })
}

func (s *stage) changePull(script *testscript.TestScript, args []string) {
	after, args := cutAfter(script, args)
	which := number(script, args[0])
	s.change(script, after, args[1], func(world *github.World) any { return world.Pull(which) })
}

func cutAfter(script *testscript.TestScript, args []string) (requests int, rest []string) {
	if len(args) > 2 && args[0] == "-after" {
		return number(script, args[1]), args[2:]
	}
	return 0, args
}

// change sets the fields that the YAML names, in the part of the world that pick returns.
func (s *stage) change(script *testscript.TestScript, after int, text string, pick func(*github.World) any) {
	if file, ok := strings.CutPrefix(text, "@"); ok {
		text = script.ReadFile(file)
	}
	apply := func() {
		s.server.Update(func(world *github.World) {
			if err := overlay(pick(world), text); err != nil {
				s.t.Errorf("cannot apply %q: %v", text, err)
			}
		})
	}
	if after == 0 {
		apply()
		s.exportHeads(script.Setenv)
		return
	}
	var seen atomic.Int64
	s.server.After(func(github.Request) *github.Reply {
		if seen.Add(1) == int64(after) {
			apply()
		}
		return nil
	})
}

// overlay replaces each field of a struct that the YAML names, whole.
func overlay(target any, text string) error {
	var named map[string]any
	fields := reflect.ValueOf(target).Elem()
	changed := reflect.New(fields.Type())
	if err := errors.Join(yaml.Unmarshal([]byte(text), &named), yaml.UnmarshalWithOptions([]byte(text), changed.Interface(), yaml.Strict())); err != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(fields.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if _, ok := named[name]; ok {
			fields.FieldByIndex(field.Index).Set(changed.Elem().FieldByIndex(field.Index))
		}
	}
	return nil
}

func (s *stage) clone(script *testscript.TestScript, args []string) {
	var name string
	s.server.View(func(world *github.World) { name = world.Name })
	script.Check(script.Exec("git", "clone", "--quiet", "--config", "remote.origin.fetch=+refs/pull/*/head:refs/remotes/origin/pull/*", s.server.GitDir(name), args[0]))
	script.Check(script.Exec("git", "-C", args[0], "remote", "set-url", "origin", "https://github.com/"+name+".git"))
}

func (s *stage) put(script *testscript.TestScript, args []string) {
	data, err := strconv.Unquote(`"` + args[1] + `"`)
	script.Check(err)
	s.server.Update(func(world *github.World) {
		if world.Files == nil {
			world.Files = map[string]string{}
		}
		world.Files[args[0]] = data
	})
}
