package rememberjob_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fake "pullgate/internal/fake/github"
	"pullgate/internal/forge"
	"pullgate/internal/forge/gitea/giteatest"
	rememberjob "pullgate/internal/job/remember"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/pr"
	"pullgate/internal/review/conventions"
	"pullgate/internal/source"
)

func TestParseTellsAGlobFromProse(t *testing.T) {
	for text, want := range map[string]string{
		"Use\r\ncents.":                "Use cents.|",
		"for `billing/**`: Use cents.": "Use cents.|billing/**",
		"For Makefile.am: Use tabs.":   "Use tabs.|Makefile.am",
		"*.sql: No drops.":             "No drops.|*.sql",
		"for example: Use cents.":      "for example: Use cents.|",
		"**Note**: Use cents.":         "**Note**: Use cents.|",
		"I/O: Never in a loop.":        "I/O: Never in a loop.|",
		" ":                            "it gives no rule",
		"for *.go:":                    "it gives no rule",
		"for src/[: Use cents.":        "src/[ is not a valid glob",
		strings.Repeat("a", 1001):      "a rule may have at most 1000 bytes",
	} {
		rule, err := rememberjob.Parse(text)
		got := rule.Text + "|" + rule.Glob
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// A team asks for rules on one pull request.
type team struct {
	t    *testing.T
	pull string
}

func (m team) remember(text, want string) {
	m.t.Helper()
	rule, _ := rememberjob.Parse(text)
	loader := load.New(load.Settings{Dir: m.t.TempDir()})
	loader.Sleep = func(context.Context, time.Duration) error { return nil }
	outcome, err := load.One(m.t.Context(), loader, load.Selection{Names: []string{m.pull}}, []forge.Part{forge.MergeOptions, forge.Comments},
		func(ctx context.Context, read load.Pull) (rememberjob.Outcome, error) {
			return rememberjob.Run(ctx, loader, read, rule, pr.Comment{Author: pr.Actor{Login: "robin"}})
		})
	if got := fmt.Sprintf("%+v", outcome); err != nil || !strings.Contains(got, want) {
		m.t.Fatalf("%s: got %s, %v; want %s", text, got, err, want)
	}
}

func (m team) brief() (text string) {
	m.t.Helper()
	prepared, err := reviewjob.Prepare(m.t.Context(), load.New(load.Settings{Dir: m.t.TempDir()}), reviewjob.Options{Scope: source.Scope{Pull: m.pull}}, 0)
	if err != nil {
		m.t.Fatal(err)
	}
	return prepared.Shared + prepared.Bundles[0].Text
}

// propose goes through a proposal's life: opened, added to, merged, and then one that is declined and a third.
func (m team) propose(merge, decline func(number int), proposed func() string) {
	m.remember("Use cents.", "Proposal:2")
	m.remember("for web/: Use pixels.", "Proposal:2")
	m.remember("Use cents.", "Proposal:2")
	if strings.Contains(m.brief(), "Use cents.") {
		m.t.Error("a rule counts before it is merged")
	}
	merge(2)
	if brief := m.brief(); !strings.Contains(brief, "Use cents.") || strings.Contains(brief, "Use pixels.") {
		m.t.Errorf("the brief is:\n%s", brief)
	}
	m.remember("use cents.", "Merged:true")
	m.remember("Use floats.", "Proposal:3")
	decline(3)
	m.remember("Use UTC.", "Proposal:4")
	if text := proposed(); !strings.HasSuffix(text, "\n- Use cents.\n- Use UTC.\n\n## `web/`\n\n- Use pixels.\n") {
		m.t.Errorf("the proposal is:\n%s", text)
	}
}

func onGitHub(t *testing.T, token string) (team, *fake.Server) {
	server := fake.Start(t, fake.With(&fake.Pull{Base: "release"}))
	for _, variable := range server.Env(token) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	return team{t, "acme/shop#1"}, server
}

func TestOnGitHubRulesShareOneProposal(t *testing.T) {
	m, server := onGitHub(t, fake.TokenWrite)
	var lost sync.Map
	server.After(func(request fake.Request) *fake.Reply { // The first reply to each kind of write is lost.
		if _, again := lost.LoadOrStore(request.Method+request.Path, true); !again && request.IsWrite() {
			return &fake.Reply{Status: http.StatusBadGateway}
		}
		return nil
	})
	m.propose(func(number int) {
		server.Update(func(world *fake.World) {
			world.Pull(number).State, world.Files[conventions.RulesFile] = "MERGED", world.Pull(number).Files[0].Content
		})
	}, func(number int) {
		server.Update(func(world *fake.World) { world.Pull(number).State = "CLOSED" })
	}, func() string { return server.Pull(4).Files[0].Content })
}

func TestAProposalThatIsNotListedYetIsNotStartedAgain(t *testing.T) {
	m, server := onGitHub(t, fake.TokenWrite)
	var lists, starts atomic.Int32
	server.Before(func(request fake.Request) *fake.Reply {
		if request.IsWrite() && strings.HasSuffix(request.Path, "/git/refs") {
			starts.Add(1)
		} else if strings.Contains(request.Body, "query BranchPulls") && lists.Add(1) <= 2 {
			return &fake.Reply{Status: http.StatusOK, Body: `{"data": {"repository": {"open": {"nodes": [], "pageInfo": {"hasNextPage": false}}, "ended": {"nodes": []}}}}`}
		}
		return nil
	})
	if m.remember("Use cents.", "Proposal:2"); starts.Load() != 1 || lists.Load() != 3 {
		t.Errorf("the branch was started %d times, and looked for %d times", starts.Load(), lists.Load())
	}
}

func TestATokenThatCannotProposeIsARefusal(t *testing.T) {
	for token, want := range map[string]string{fake.TokenReadOnly: "answered 403", fake.TokenActions: "not permitted to create"} {
		m, _ := onGitHub(t, token)
		m.remember("Use cents.", want)
	}
}

func TestOnGiteaRulesShareOneProposal(t *testing.T) {
	repo := giteatest.NewRepo(t, nil)
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(giteatest.Gate))
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	m := team{t, repo.Open(giteatest.Pull{}).Link()}
	m.propose(func(number int) {
		path := fmt.Sprint("/pulls/", number)
		repo.Await("the proposal has both rules, and can merge", func() bool {
			var now struct {
				Mergeable bool
				Head      struct{ SHA string }
			}
			var refs []struct{ Object struct{ SHA string } }
			repo.Call(giteatest.Admin, http.MethodGet, fmt.Sprintf("/git/refs/pull/%d/head", number), nil, &refs)
			repo.Call(giteatest.Admin, http.MethodGet, path, nil, &now)
			return now.Mergeable && refs[0].Object.SHA == now.Head.SHA
		})
		repo.Call(giteatest.Admin, http.MethodPost, path+"/merge", giteatest.Object{"Do": "squash"}, nil)
	}, func(number int) {
		repo.Call(giteatest.Admin, http.MethodPatch, fmt.Sprint("/pulls/", number), giteatest.Object{"state": "closed"}, nil)
	}, func() string {
		var file struct{ Content []byte }
		repo.Call(giteatest.Admin, http.MethodGet, "/contents/"+conventions.RulesFile+"?ref="+rememberjob.Branch, nil, &file)
		return string(file.Content)
	})
	t.Setenv("GITEA_TOKEN", repo.ScopedToken(giteatest.Gate, "read:repository", "read:user", "write:issue"))
	m.remember("Use tabs.", "answered 403")
}
