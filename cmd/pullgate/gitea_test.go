package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"pullgate/internal/forge/gitea/giteatest"
)

// TestScriptsOnGitea runs the transcripts in testdata/gitea on a real Gitea. Each has a
// repository of its own, $REPO, which starts with the files in the archive's folder main.
// $GITEA_URL has a port and a path prefix, and $GITEA_TOKEN may write but not administer.
// $ADMIN_TOKEN and $OUTSIDER_TOKEN are those of other accounts.
//
// Beside testscript's own commands there are:
//
//	exits STATUS PROGRAM ARG...    run a program, which must end with that status and never speak of GitHub
//	open DIR [YAML]                open a [giteatest.Pull] with a folder's files; set $PULL1 and $HEAD1, and so on
//	push NUMBER DIR                add a commit to a pull request
//	commit DIR                     add a commit to main
//	status NUMBER NAME STATE       set a status on a pull request's head
//	review NUMBER WHO EVENT        submit a review
//	api WHO METHOD PATH [YAML]     call a route below the repository's, and print the reply
//	[!] merge NUMBER               press the merge button
//	show NUMBER                    print a pull request as it is now
//	writes COUNT [REGEXP]          count the writes of the latest exits, by "METHOD PATH"
//	clone DIR BRANCH               clone the repository
//	tool NAME JSON [FLAG...]       call a tool of `pullgate mcp`, and print its answer
func TestScriptsOnGitea(t *testing.T) {
	t.Parallel()
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"merge": func(script *testscript.TestScript, refused bool, args []string) {
			giteaOf(script).merge(script, refused, args)
		},
	}
	for name, run := range map[string]func(*giteaStage, *testscript.TestScript, []string){
		"exits": (*giteaStage).exits, "open": (*giteaStage).open, "push": (*giteaStage).push, "commit": (*giteaStage).commit,
		"status": (*giteaStage).status, "review": (*giteaStage).review, "api": (*giteaStage).api, "show": (*giteaStage).show,
		"writes": (*giteaStage).writes, "clone": (*giteaStage).clone, "tool": (*giteaStage).tool,
	} {
		commands[name] = func(script *testscript.TestScript, negated bool, args []string) {
			if negated {
				script.Fatalf("this command takes no !")
			}
			run(giteaOf(script), script, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "gitea"), Setup: setUpGitea, Cmds: commands, UpdateScripts: *update,
		RequireExplicitExec: true, RequireUniqueNames: true,
	})
}

// A giteaStage is what one script plays on.
type giteaStage struct {
	t     testing.TB
	repo  *giteatest.Repo
	pulls map[string]*giteatest.Pull
	// earlier is how many writes came before the latest program.
	earlier int
}

func giteaOf(script *testscript.TestScript) *giteaStage {
	return script.Value(stageKey{}).(*giteaStage)
}

func setUpGitea(env *testscript.Env) error {
	t := env.T().(testing.TB)
	repo := giteatest.NewRepo(t, filesIn(filepath.Join(env.WorkDir, "main")))
	env.Values[stageKey{}] = &giteaStage{t: t, repo: repo, pulls: map[string]*giteatest.Pull{}}
	env.Vars = slices.Concat(env.Vars, onGitea(t, repo), []string{
		"REPO=" + repo.FullName(), "ADMIN_TOKEN=" + repo.Token(giteatest.Admin), "OUTSIDER_TOKEN=" + repo.Token(giteatest.Outsider),
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(env.WorkDir),
	})
	return nil
}

// onGitea returns the variables that give a program this Gitea and nothing else.
func onGitea(t testing.TB, repo *giteatest.Repo) []string {
	return append(offline(t), "GITEA_URL="+repo.URL, "GITEA_TOKEN="+repo.Token(giteatest.Gate), "GIT_ALLOW_PROTOCOL=file:http", "NO_PROXY=127.0.0.1")
}

// filesIn returns the files below a folder, which need not exist.
func filesIn(dir string) giteatest.Files {
	files, folder := giteatest.Files{}, os.DirFS(dir)
	_ = fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(folder, path); err == nil {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

var ofGitHub = regexp.MustCompile(`.*(GitHub|github\.com|\bgh\b|\bGH_[A-Z]).*`)

// mindWords fails a script whose program has named the wrong forge or shown the token.
func (s *giteaStage) mindWords(script *testscript.TestScript, said string) {
	if line := ofGitHub.FindString(said); line != "" {
		script.Fatalf("this is about GitHub: %s", line)
	} else if strings.Contains(said, s.repo.Token(giteatest.Gate)) {
		script.Fatalf("the token was shown")
	}
}

func (s *giteaStage) exits(script *testscript.TestScript, args []string) {
	s.earlier = len(s.repo.Writes())
	expectStatus(script, args)
	s.mindWords(script, script.ReadFile("stdout")+script.ReadFile("stderr"))
}

func (s *giteaStage) open(script *testscript.TestScript, args []string) {
	var wanted giteatest.Pull
	script.Check(yaml.UnmarshalWithOptions([]byte(strings.Join(args[1:], " ")), &wanted, yaml.Strict()))
	wanted.Files = filesIn(script.MkAbs(args[0]))
	pull := s.repo.Open(wanted)
	number := fmt.Sprint(pull.Number)
	s.pulls[number] = pull
	script.Setenv("PULL"+number, pull.Link())
	script.Setenv("HEAD"+number, pull.Head)
}

func (s *giteaStage) push(script *testscript.TestScript, args []string) {
	pull := s.pulls[args[0]]
	pull.Push(filesIn(script.MkAbs(args[1])))
	pull.Settle()
	script.Setenv("HEAD"+args[0], pull.Head)
}

func (s *giteaStage) commit(script *testscript.TestScript, args []string) {
	s.repo.Commit("main", filesIn(script.MkAbs(args[0])))
}

func (s *giteaStage) status(_ *testscript.TestScript, args []string) {
	s.repo.Status(s.pulls[args[0]].Head, args[1], args[2])
}

func (s *giteaStage) review(_ *testscript.TestScript, args []string) {
	s.pulls[args[0]].Review(args[1], args[2])
}

func (s *giteaStage) api(script *testscript.TestScript, args []string) {
	var body any
	var reply string
	script.Check(yaml.Unmarshal([]byte(strings.Join(args[3:], " ")), &body))
	s.repo.Call(args[0], args[1], args[2], body, &reply)
	fmt.Fprintf(script.Stdout(), "%s\n", reply)
}

func (s *giteaStage) merge(script *testscript.TestScript, refused bool, args []string) {
	var err error
	s.repo.Await("Gitea has checked the pull request", func() bool {
		err = s.pulls[args[0]].Merge(giteatest.Reviewer)
		return err == nil || !strings.Contains(err.Error(), "again later")
	})
	if fmt.Fprintln(script.Stderr(), err); refused != (err != nil) {
		script.Fatalf("Gitea's refusal: %v", err)
	}
}

func (s *giteaStage) show(script *testscript.TestScript, args []string) {
	described := describe(s.repo, s.pulls[args[0]])
	fmt.Fprint(script.Stdout(), described)
	s.mindWords(script, described)
}

// describe returns what people see of a pull request.
func describe(repo *giteatest.Repo, pull *giteatest.Pull) string {
	type said struct {
		ID, Position      int
		State, Body, Path string
		User              struct{ Login string }
	}
	var now struct {
		State, Title string
		Head         struct{ SHA string }
		Labels       []struct{ Name string }
	}
	var combined struct {
		Statuses []struct{ Context, Status, Description string }
	}
	var comments, reviews []said
	pull.Call(giteatest.Admin, http.MethodGet, "", nil, &now)
	pull.Call(giteatest.Admin, http.MethodGet, "/reviews", nil, &reviews)
	repo.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/issues/%d/comments", pull.Number), nil, &comments)
	repo.Call(giteatest.Admin, http.MethodGet, "/commits/"+now.Head.SHA+"/status", nil, &combined)

	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", now.State, now.Title)
	for _, label := range now.Labels {
		fmt.Fprintf(&text, "label %s\n", label.Name)
	}
	for _, status := range combined.Statuses {
		fmt.Fprintf(&text, "status %s %s: %s\n", status.Context, status.Status, status.Description)
	}
	for _, comment := range comments {
		fmt.Fprintf(&text, "--- comment by %s\n%s\n", comment.User.Login, comment.Body)
	}
	for _, review := range reviews {
		fmt.Fprintf(&text, "--- %s by %s\n%s\n", review.State, review.User.Login, review.Body)
		var inline []said
		pull.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/reviews/%d/comments", review.ID), nil, &inline)
		for _, comment := range inline {
			fmt.Fprintf(&text, "--- on %s:%d\n%s\n", comment.Path, comment.Position, comment.Body)
		}
	}
	return text.String()
}

func (s *giteaStage) writes(script *testscript.TestScript, args []string) {
	pattern, err := regexp.Compile(strings.Join(args[1:], " "))
	script.Check(err)
	matched := slices.DeleteFunc(s.repo.Writes()[s.earlier:], func(request giteatest.Request) bool {
		return !pattern.MatchString(request.Method + " " + request.Path)
	})
	if want := number(script, args[0]); len(matched) != want {
		script.Fatalf("got %d, want %d: %v", len(matched), want, matched)
	}
}

func (s *giteaStage) clone(script *testscript.TestScript, args []string) {
	script.Check(script.Exec("git", "clone", "--quiet", "--branch", args[1], s.repo.URL+"/"+s.repo.FullName()+".git", args[0]))
}

func (s *giteaStage) tool(script *testscript.TestScript, args []string) {
	s.earlier = len(s.repo.Writes())
	server := exec.CommandContext(s.t.Context(), "pullgate", append([]string{"mcp"}, args[2:]...)...)
	server.Dir, server.Env = script.MkAbs("."), append(onGitea(s.t, s.repo), "PATH="+os.Getenv("PATH"))
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(s.t.Context(), &sdk.CommandTransport{Command: server}, nil)
	script.Check(err)
	defer func() { script.Check(session.Close()) }()
	result, err := session.CallTool(s.t.Context(), &sdk.CallToolParams{Name: args[0], Arguments: json.RawMessage(args[1])})
	script.Check(err)
	answer, err := json.MarshalIndent(result, "", " ")
	script.Check(err)
	if fmt.Fprintf(script.Stdout(), "%s\n", answer); result.IsError {
		script.Fatalf("the tool failed")
	}
	s.mindWords(script, string(answer))
}
