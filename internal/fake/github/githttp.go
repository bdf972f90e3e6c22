package github

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi" //nolint:gosec // The advisory is for Go before 1.6.3.
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// IsGit reports whether the request is git's, to /OWNER/NAME.git. The password
// is a token. A push to a pull request's branch moves its head.
func (r Request) IsGit() bool {
	parts := strings.SplitN(r.Path, "/", 4)
	return len(parts) == 4 && strings.HasSuffix(parts[2], ".git")
}

// answerGit returns nil for a request that is not git's.
func (s *Server) answerGit(incoming *http.Request, request Request) (reply *Reply) {
	if !request.IsGit() {
		return nil
	}
	name, service, _ := strings.Cut(request.Path[1:], ".git/")
	_, password, _ := incoming.BasicAuth()
	s.Update(func(world *World) {
		token, known := world.authenticate("token " + password)
		repo, fork := world.gitRepo(name)
		switch {
		case !known:
			reply = &Reply{Status: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": {`Basic realm="GitHub"`}}}
		case repo == nil || token.permission(repo) == None:
			reply = &Reply{Status: http.StatusNotFound}
		case strings.Contains(request.URL, "git-receive-pack") && !token.mayPush(repo, fork):
			reply = &Reply{Status: http.StatusForbidden}
		default:
			var err error
			if reply, err = s.serveGit(incoming, request.Body, repo, fork, service); err != nil {
				s.t.Errorf("fake GitHub: %v", err)
				reply = &Reply{Status: http.StatusInternalServerError}
			}
		}
	})
	return reply
}

// gitRepo finds a repository, or the one of which name is a fork, with the fork's owner.
func (w *World) gitRepo(name string) (repo *Repo, fork string) {
	if repo := w.repo(name); repo != nil {
		return repo, ""
	}
	owner, short, _ := strings.Cut(name, "/")
	if strings.HasSuffix(w.Name, "/"+short) && owner != Ghost && slices.ContainsFunc(w.Pulls, func(pull *Pull) bool { return pull.Fork == owner }) {
		return &w.Repo, owner
	}
	return nil, ""
}

func (t Token) mayPush(repo *Repo, fork string) bool {
	writes := !t.ReadOnly && slices.Contains([]string{"ADMIN", "MAINTAIN", "WRITE"}, t.permission(repo))
	invited := slices.ContainsFunc(repo.Pulls, func(pull *Pull) bool { return pull.Fork == fork && pull.MaintainerCanModify })
	return t.Login == fork || writes && (fork == "" || invited && !t.isInstallation())
}

// headRef is where a pull request's branch is kept. A fork is a namespace.
func (p *Pull) headRef() string {
	if p.Fork == "" {
		return "refs/heads/" + p.Head
	}
	return "refs/namespaces/" + p.Fork + "/refs/heads/" + p.Head
}

func (s *Server) serveGit(incoming *http.Request, body string, repo *Repo, fork, service string) (*Reply, error) {
	for _, pull := range repo.Pulls {
		if pull.Fork != "" {
			repo.git.refs[pull.headRef()] = pull.HeadOID
		}
	}
	dir, err := repo.git.write(s.t.TempDir, repo.DefaultBranch)
	program, lookErr := exec.LookPath("git")
	if err := cmp.Or(err, lookErr); err != nil {
		return nil, err
	}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Dir: dir, Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_NAMESPACE=" + fork, "REMOTE_USER=git",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_PARAMETERS='receive.autogc=false'",
	}}
	forwarded := httptest.NewRequestWithContext(incoming.Context(), incoming.Method, "/"+service+"?"+incoming.URL.RawQuery, strings.NewReader(body))
	forwarded.Header = incoming.Header
	recorder := httptest.NewRecorder()
	backend.ServeHTTP(recorder, forwarded)
	if service == "git-receive-pack" {
		err = repo.absorbPush(context.WithoutCancel(incoming.Context()), dir)
	}
	return &Reply{Status: recorder.Code, Header: recorder.Header(), Body: recorder.Body.String()}, err
}

// absorbPush moves the heads whose branches have moved on disk.
func (r *Repo) absorbPush(ctx context.Context, dir string) error {
	listing, err := runGit(ctx, dir, "for-each-ref", "--format=%(refname) %(objectname)")
	for line := range strings.Lines(listing) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		if known, ours := r.git.refs[ref]; !ours || known == commit {
			continue
		}
		pull := find(r.Pulls, func(pull *Pull) bool { return pull.headRef() == ref })
		if pull == nil {
			return fmt.Errorf("a push to %s, which is no pull request's branch, is not modelled", ref)
		}
		err = cmp.Or(err, r.moveHead(ctx, dir, pull, commit))
	}
	return err
}

func (r *Repo) moveHead(ctx context.Context, dir string, pull *Pull, head string) error {
	state := pull.state
	history, err := runGit(ctx, dir, "rev-list", "--reverse", "--first-parent", state.forkPoint.oid+".."+head)
	if err != nil {
		return err
	}
	state.commits, pull.Commits, pull.HeadOID = nil, nil, state.forkPoint.oid
	for oid := range strings.FieldsSeq(history) {
		if r.git.objects[oid] == nil {
			if r.git.objects[oid], err = r.git.readCommit(ctx, dir, oid, pull.HeadOID); err != nil {
				return err
			}
		}
		commit := r.git.objects[oid]
		state.commits, pull.Commits, pull.HeadOID = append(state.commits, commit), append(pull.Commits, commit.message), oid
	}
	before, after := filesOf(state.forkPoint.tree), filesOf(r.git.objects[head].tree)
	all := maps.Clone(before)
	maps.Copy(all, after)
	pull.Files = []File{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		old, existed := before[path]
		switch content, exists := after[path]; {
		case existed == exists && old == content:
		case exists && content == "":
			return fmt.Errorf("a push of the empty file %s is not modelled", path)
		default:
			pull.Files = append(pull.Files, File{Path: path, Content: content, Deleted: !exists})
		}
	}
	return nil
}

// readCommit reads a pushed commit from disk. Its tree here has no modes.
func (g *gitStore) readCommit(ctx context.Context, dir, oid, parent string) (*gitObject, error) {
	data, err := runGit(ctx, dir, "cat-file", "commit", oid)
	listing, listErr := runGit(ctx, dir, "ls-tree", "-r", "-z", oid)
	files := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if _, blob, ok := strings.Cut(about, " blob "); ok && g.objects[blob] != nil {
			files[path] = g.objects[blob].data
		} else if ok && err == nil {
			files[path], err = runGit(ctx, dir, "cat-file", "blob", blob)
		}
	}
	_, message, _ := strings.Cut(data, "\n\n")
	return &gitObject{kind: kindCommit, oid: oid, data: data, tree: g.addTree(files), parent: parent, message: strings.TrimSpace(message)}, cmp.Or(err, listErr)
}
