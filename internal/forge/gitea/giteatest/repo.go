package giteatest

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A Repo is one test's repository. Its methods act as people do, straight on
// the server, and fail the test if Gitea refuses.
type Repo struct {
	// Name is the repository's name within [Org].
	Name string
	// Proxy is the address to give to pullgate.
	*Proxy

	t        testing.TB
	server   *server
	branches atomic.Int32
}

// Files are texts by path. [Deleted] removes a file.
type Files map[string]string

// Deleted stands for a file's text in a commit that removes it.
const Deleted = "\x00deleted"

// NewRepo creates a repository with a README and these files on its branch main.
func NewRepo(t testing.TB, files Files) *Repo {
	t.Helper()
	s := running(t)
	r := &Repo{Name: "shop-" + strings.ToLower(rand.Text()[:8]), Proxy: newProxy(t, s.url), t: t, server: s}
	r.API(Admin, http.MethodPost, "/orgs/"+Org+"/repos", Object{"name": r.Name, "auto_init": true, "default_branch": "main"}, nil)
	if len(files) > 0 {
		r.Commit("main", files)
	}
	return r
}

// FullName returns "owner/name".
func (r *Repo) FullName() string { return Org + "/" + r.Name }

// Token returns an account's token, which has every scope.
func (r *Repo) Token(who string) string { return r.server.tokens[who] }

// ScopedToken creates a token that has only some scopes.
func (r *Repo) ScopedToken(who string, scopes ...string) string {
	r.t.Helper()
	var token struct{ SHA1 string }
	r.API(who, http.MethodPost, "/users/"+who+"/tokens", Object{"name": rand.Text(), "scopes": scopes}, &token)
	return token.SHA1
}

// API sends a request for a path below /api/v1, and decodes its answer into reply unless that is nil.
func (r *Repo) API(who, method, path string, body, reply any) {
	r.t.Helper()
	if err := r.server.call(r.t.Context(), who, method, path, body, reply); err != nil {
		r.t.Fatal(err)
	}
}

// Call is [Repo.API] for a path below the repository's own.
func (r *Repo) Call(who, method, path string, body, reply any) {
	r.t.Helper()
	r.API(who, method, "/repos/"+r.FullName()+path, body, reply)
}

// Protect adds a protection rule for main. Writers may still push to it.
func (r *Repo) Protect(rule Object) {
	r.t.Helper()
	rule["rule_name"], rule["enable_push"] = "main", true
	r.Call(Admin, http.MethodPost, "/branch_protections", rule, nil)
}

// Commit changes files on a branch, and returns the new commit.
func (r *Repo) Commit(branch string, files Files) string {
	r.t.Helper()
	return r.commit(Admin, r.FullName(), branch, branch, files)
}

func (r *Repo) commit(who, repo, from, branch string, files Files) string {
	r.t.Helper()
	var changes []Object
	for path, text := range files {
		change := Object{"path": path, "operation": "create", "content": base64.StdEncoding.EncodeToString([]byte(text))}
		var old struct{ SHA string }
		if r.server.call(r.t.Context(), who, http.MethodGet, "/repos/"+repo+"/contents/"+url.PathEscape(path)+"?ref="+url.QueryEscape(from), nil, &old) == nil {
			change["operation"], change["sha"] = "update", old.SHA
		}
		if text == Deleted {
			change["operation"] = "delete"
		}
		changes = append(changes, change)
	}
	var made struct{ Commit struct{ SHA string } }
	r.API(who, http.MethodPost, "/repos/"+repo+"/contents", Object{"branch": from, "new_branch": branch, "message": "Change files", "files": changes}, &made)
	return made.Commit.SHA
}

// Status sets a commit status.
func (r *Repo) Status(commit, name, state string) {
	r.t.Helper()
	r.Call(Second, http.MethodPost, "/statuses/"+commit, Object{"context": name, "state": state}, nil)
}

// Issue opens an issue, and returns its number.
func (r *Repo) Issue(title, body string) int {
	r.t.Helper()
	var issue struct{ Number int }
	r.Call(Author, http.MethodPost, "/issues", Object{"title": title, "body": body}, &issue)
	return issue.Number
}

// Comment comments on an issue or a pull request, and returns the comment's id.
func (r *Repo) Comment(who string, number int, body string) int64 {
	r.t.Helper()
	var comment struct{ ID int64 }
	r.Call(who, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), Object{"body": body}, &comment)
	return comment.ID
}

// Label creates a label and adds it to an issue or a pull request.
func (r *Repo) Label(who string, number int, name string) {
	r.t.Helper()
	var label struct{ ID int64 }
	r.Call(who, http.MethodPost, "/labels", Object{"name": name, "color": "#cccccc"}, &label)
	r.Call(who, http.MethodPost, fmt.Sprintf("/issues/%d/labels", number), Object{"labels": []int64{label.ID}}, nil)
}

// Await fails the test unless a condition comes true. Gitea does much of its work in the background.
func (r *Repo) Await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A Pull is a pull request. [Repo.Open] fills in whatever is empty.
type Pull struct {
	// By is [Author] by default. [Outsider] works in a fork.
	By, Title, Body, Branch, Base string
	Files                         Files

	Number int
	Head   string

	repo     *Repo
	headRepo string
}

// Open opens a pull request. Its base is main by default.
func (r *Repo) Open(pull Pull) *Pull {
	r.t.Helper()
	pull.repo, pull.headRepo = r, r.FullName()
	pull.By, pull.Title = cmp.Or(pull.By, Author), cmp.Or(pull.Title, "Round the total")
	pull.Branch = cmp.Or(pull.Branch, fmt.Sprint("change-", r.branches.Add(1)))
	if pull.Files == nil {
		pull.Files = Files{pull.Branch + ".txt": "one\ntwo\nthree\n"}
	}
	head := pull.Branch
	pull.Base = cmp.Or(pull.Base, "main")
	if pull.By == Outsider {
		r.Call(Outsider, http.MethodPost, "/forks", Object{}, nil)
		pull.headRepo, head = Outsider+"/"+r.Name, Outsider+":"+pull.Branch
	}
	pull.Head = r.commit(pull.By, pull.headRepo, pull.Base, pull.Branch, pull.Files)
	var opened struct{ Number int }
	r.Call(pull.By, http.MethodPost, "/pulls", Object{"title": pull.Title, "body": pull.Body, "base": pull.Base, "head": head}, &opened)
	pull.Number = opened.Number
	return &pull
}

// Link returns the pull request's address behind the proxy.
func (p *Pull) Link() string {
	return fmt.Sprintf("%s/%s/pulls/%d", p.repo.URL, p.repo.FullName(), p.Number)
}

// Call is [Repo.API] for a path below the pull request's own.
func (p *Pull) Call(who, method, path string, body, reply any) {
	p.repo.t.Helper()
	p.repo.Call(who, method, fmt.Sprintf("/pulls/%d%s", p.Number, path), body, reply)
}

// Push adds a commit. It does not wait for Gitea to bring the pull request up to date.
func (p *Pull) Push(files Files) {
	p.repo.t.Helper()
	p.Head = p.repo.commit(p.By, p.headRepo, p.Branch, p.Branch, files)
}

// Settle waits until Gitea has moved the pull request's own ref to its head.
func (p *Pull) Settle() {
	p.repo.t.Helper()
	p.repo.Await("Gitea has seen the push", func() bool {
		var refs []struct{ Object struct{ SHA string } }
		p.repo.Call(Admin, http.MethodGet, fmt.Sprintf("/git/refs/pull/%d/head", p.Number), nil, &refs)
		return refs[0].Object.SHA == p.Head
	})
}

// Review submits a review: APPROVED, REQUEST_CHANGES or COMMENT. PENDING leaves it a draft.
func (p *Pull) Review(who, event string, comments ...Object) {
	p.repo.t.Helper()
	p.Call(who, http.MethodPost, "/reviews", Object{"event": event, "body": "I have read it.", "comments": comments}, nil)
}

// Request asks an account for a review.
func (p *Pull) Request(reviewer string) {
	p.repo.t.Helper()
	p.Call(Admin, http.MethodPost, "/requested_reviewers", Object{"reviewers": []string{reviewer}}, nil)
}

// Merge presses the merge button, and returns Gitea's refusal if there is one.
func (p *Pull) Merge(who string) error {
	path := fmt.Sprintf("/repos/%s/pulls/%d/merge", p.repo.FullName(), p.Number)
	return p.repo.server.call(p.repo.t.Context(), who, http.MethodPost, path, Object{"Do": "merge"}, nil)
}
