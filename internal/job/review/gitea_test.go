package reviewjob_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pullgate/internal/apply"
	"pullgate/internal/fake/model"
	"pullgate/internal/forge/gitea/giteatest"
	reviewjob "pullgate/internal/job/review"
	"pullgate/internal/load"
	"pullgate/internal/source"
)

// reviewOnGitea reviews a pull request with an agent's answer, and posts it.
func reviewOnGitea(t *testing.T, repo *giteatest.Repo, pull *giteatest.Pull, answer string) {
	t.Helper()
	repo.Await("the pull request has its head", func() bool {
		var now struct{ Head struct{ SHA string } }
		pull.Call(giteatest.Gate, http.MethodGet, "", nil, &now)
		return now.Head.SHA == pull.Head
	})
	loader := load.New(load.Settings{Dir: t.TempDir(), Presets: []string{"governance"}})
	reviewed, err := reviewjob.Run(t.Context(), loader, reviewjob.Options{Scope: source.Scope{Pull: pull.Link()}, Answer: &reviewjob.Answer{Text: answer}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = apply.Plan(t.Context(), loader, reviewed.Plan)
	if err != nil || !reviewed.Complete {
		t.Fatal(err, reviewed.Gaps)
	}
}

func TestOnGiteaTheWalkthroughTheIssueAndAFixedThreadStayCurrent(t *testing.T) {
	repo := giteatest.NewRepo(t, giteatest.Files{".gitea/CODEOWNERS": "src/.* @carol\n"})
	t.Setenv("GITEA_URL", repo.URL)
	t.Setenv("GITEA_TOKEN", repo.Token(giteatest.Gate))
	t.Setenv("PULLGATE_CACHE_DIR", t.TempDir())
	files := giteatest.Files{}
	for i := range 8 {
		files[fmt.Sprintf("src/part%d.ts", i)] = fmt.Sprintf("export const part = %d;\n", i)
	}
	issue := repo.Issue("Parts", "## Acceptance criteria\n- [ ] There are parts\n")
	pull := repo.Open(giteatest.Pull{Body: fmt.Sprint("Closes #", issue), Files: files})
	const met = `"criteria": [{"id": "C1", "status": "pass", "evidence": "There are eight."}]`

	reviewOnGitea(t, repo, pull, `{`+met+`, "walkthrough": "Adds eight parts.", "findings": [
		{"path": "src/part0.ts", "quote": "export const part = 0;", "severity": "high", "claim": "Parts count from one.", "failure": "Part 0 is falsy."}]}`)
	pull.Push(giteatest.Files{"src/part0.ts": "export const part = 8;\nexport default part;\n"})
	reviewOnGitea(t, repo, pull, `{`+met+`, "findings": []}`)

	bodies := func(path string) string {
		var list []struct{ Body string }
		repo.Call(giteatest.Gate, http.MethodGet, path, nil, &list)
		return fmt.Sprint(list)
	}
	var reviews []struct{ ID int }
	var linked struct{ Body string }
	pull.Call(giteatest.Gate, http.MethodGet, "/reviews", nil, &reviews)
	repo.Call(giteatest.Gate, http.MethodGet, fmt.Sprint("/issues/", issue), nil, &linked)
	said := []string{linked.Body, bodies(fmt.Sprintf("/issues/%d/comments", pull.Number)), bodies(fmt.Sprintf("/issues/%d/comments", issue))}
	for _, review := range reviews {
		said = append(said, bodies(fmt.Sprintf("/pulls/%d/reviews/%d/comments", pull.Number, review.ID)))
	}
	for _, phrase := range []string{"## Walkthrough", "Adds eight parts.", "+9&nbsp;", "`@carol`", "- [x] There are parts", "## PR Created", "could not resolve the thread"} {
		if count := strings.Count(strings.Join(said, "\n"), phrase); count != 1 {
			t.Errorf("%q appears %d times in:\n%s", phrase, count, said)
		}
	}
}

// No runner is installed, so the job is found but has no log yet.
func TestOnGiteaOnlyAnOwnersTokenFindsAJobsLog(t *testing.T) {
	repo := giteatest.NewRepo(t, giteatest.Files{".gitea/workflows/ci.yml": "name: CI\non: pull_request\njobs:\n  test:\n    runs-on: any\n    steps: [{run: 'false'}]\n"})
	pull := repo.Open(giteatest.Pull{})
	repo.Await("the job is queued", func() bool {
		var statuses []struct{ Context string }
		repo.Call(giteatest.Gate, http.MethodGet, "/statuses/"+pull.Head, nil, &statuses)
		return len(statuses) > 0
	})
	t.Setenv("GITEA_URL", repo.URL)
	for who, reason := range map[string]string{giteatest.Gate: "only for the repository's owner", giteatest.Admin: "the job has not started"} {
		t.Setenv("GITEA_TOKEN", repo.Token(who))
		read, err := source.Open(t.Context(), load.New(load.Settings{Dir: t.TempDir()}), source.Scope{Pull: pull.Link()})
		if err != nil {
			t.Fatal(err)
		}
		checks, _ := read.Pull.Checks.Get()
		if _, err := read.Forge.JobLog(t.Context(), read.Pull.Repo, checks[0]); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", who, err)
		}
	}
}

// Gitea 1.25 has no route for replies, so the answer goes to the conversation.
func TestOnGiteaAReplyWithdrawsAFindingOnce(t *testing.T) {
	repo := giteatest.NewRepo(t, nil)
	models := model.Start(t, model.World{Answer: func(model.Call) model.Reply {
		return model.Reply{Text: `{"reason": "Parts count from zero.", "verdict": "withdraw"}`}
	}})
	for _, variable := range append(models.Env(), "GITEA_URL="+repo.URL, "GITEA_TOKEN="+repo.Token(giteatest.Gate), "PULLGATE_CACHE_DIR="+t.TempDir()) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	pull := repo.Open(giteatest.Pull{Files: giteatest.Files{"src/part.ts": "export const part = 0;\n"}})
	const answer = `{"findings": [{"path": "src/part.ts", "quote": "export const part = 0;", "severity": "high", "claim": "Parts count from one.", "failure": "Part 0 is falsy."}]}`
	reviewOnGitea(t, repo, pull, answer)
	pull.Review(giteatest.Admin, "COMMENT", giteatest.Object{"path": "src/part.ts", "new_position": 1, "body": "They count from zero."})

	options := reviewjob.Options{Scope: source.Scope{Pull: pull.Link()}, ModelOptions: reviewjob.ModelOptions{Model: "sonnet", BudgetUSD: 1}}
	for _, steps := range []int{1, 0} {
		loader := load.New(load.Settings{Dir: t.TempDir()})
		todo, err := reviewjob.Reconsider(t.Context(), loader, options)
		if err == nil {
			_, err = apply.Plan(t.Context(), loader, todo)
		}
		if err != nil || len(todo.Steps) != steps {
			t.Fatal(todo.Steps, err)
		}
	}
	options.Answer = &reviewjob.Answer{Text: answer}
	reviewed, err := reviewjob.Run(t.Context(), load.New(load.Settings{Dir: t.TempDir()}), options)
	if err != nil || reviewed.Blocking() || !strings.Contains(reviewed.Markdown(), "withdrawn after a reply from "+giteatest.Admin) {
		t.Fatal(err, reviewed.Markdown())
	}
}
