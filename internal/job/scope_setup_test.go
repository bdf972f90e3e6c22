package job_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/apply"
	"pullgate/internal/diff"
	fake "pullgate/internal/fake/github"
	"pullgate/internal/load"
	"pullgate/internal/plan"
	"pullgate/internal/source"
)

// A checkout is a person's checkout, on a machine with no settings and no token.
type checkout struct {
	t         *testing.T
	home, dir string
	repo      string
	told      strings.Builder
}

type texts = map[string]string

func emptyCheckout(t *testing.T) *checkout {
	d := &checkout{t: t, home: t.TempDir(), dir: t.TempDir()}
	for name, value := range (texts{
		"HOME": d.home, "XDG_CONFIG_HOME": "", "GH_CONFIG_DIR": d.home, "PULLGATE_CACHE_DIR": t.TempDir(),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": filepath.Join(d.home, ".gitconfig"), "GIT_ALLOW_PROTOCOL": "file:http",
		"GIT_CEILING_DIRECTORIES": filepath.Dir(d.dir), "GH_HOST": "github.com", "GH_TOKEN": "", "GITHUB_TOKEN": "", "GITHUB_SERVER_URL": "",
	}) {
		t.Setenv(name, value)
	}
	d.git("config", "--global", "user.name", "Maya")
	d.git("config", "--global", "user.email", "maya@example.com")
	return d
}

// newCheckout has files on main, and the branch topic checked out.
func newCheckout(t *testing.T, files texts) *checkout {
	d := emptyCheckout(t)
	d.git("init", "--initial-branch=main")
	d.commit(files)
	d.git("switch", "--create", "topic")
	return d
}

func (d *checkout) serve(world fake.World) *fake.Server {
	server := fake.Start(d.t, world)
	for _, variable := range server.Env(fake.TokenWrite) {
		name, value, _ := strings.Cut(variable, "=")
		d.t.Setenv(name, value)
	}
	d.repo = fake.DefaultRepo
	return server
}

func (d *checkout) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *checkout) git(args ...string) string {
	d.t.Helper()
	out, err := exec.CommandContext(d.t.Context(), "git", append([]string{"-C", d.dir}, args...)...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (d *checkout) write(files texts) {
	d.t.Helper()
	for name, text := range files {
		name = filepath.Join(d.dir, name)
		d.must(os.MkdirAll(filepath.Dir(name), 0o700))
		d.must(os.WriteFile(name, []byte(text), 0o600))
	}
}

func (d *checkout) commit(files texts) string {
	d.t.Helper()
	d.write(files)
	d.git("add", "--all")
	d.git("commit", "--allow-empty", "--message", "Work")
	return d.git("rev-parse", "HEAD")
}

// fingerprint digests each file of the checkout, git's own too.
func (d *checkout) fingerprint() texts {
	sums := texts{}
	d.must(filepath.WalkDir(d.dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		sums[path] = fmt.Sprintf("%x", sha256.Sum256(content))
		return err
	}))
	return sums
}

func (d *checkout) runner() *load.Loader {
	return load.New(load.Settings{Dir: d.dir, Repo: d.repo, Log: slog.New(slog.NewTextHandler(&d.told, nil))})
}

// try opens and loads a scope, and fails the test if that changes the checkout.
func (d *checkout) try(scope source.Scope) (*source.Source, error) {
	d.t.Helper()
	before := d.fingerprint()
	opened, err := source.Open(d.t.Context(), d.runner(), scope)
	if err == nil {
		d.t.Cleanup(func() { d.must(opened.Close()) })
		err = opened.Load(d.t.Context())
	}
	if !maps.Equal(before, d.fingerprint()) {
		d.t.Error("the checkout was changed")
	}
	return opened, err
}

// want opens a scope and compares its files, each written as "path +added -removed".
func (d *checkout) want(scope source.Scope, files ...string) *source.Source {
	d.t.Helper()
	opened, err := d.try(scope)
	d.must(err)
	var got []string
	for _, file := range opened.Change.Files {
		added, removed := file.Counts()
		switch {
		case file.Unread:
			got = append(got, file.Path+" unread")
		case file.Binary:
			got = append(got, file.Path+" binary")
		default:
			got = append(got, fmt.Sprintf("%s +%d -%d", file.Path, added, removed))
		}
	}
	if slices.Sort(got); !slices.Equal(got, files) {
		d.t.Errorf("got  %q\nwant %q", got, files)
	}
	return opened
}

func (d *checkout) wantError(scope source.Scope, words ...string) {
	d.t.Helper()
	_, err := d.try(scope)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			d.t.Errorf("no %q in the error: %v", word, err)
		}
	}
}

func (d *checkout) wantText(tree diff.Tree, path, want string) {
	d.t.Helper()
	if got, err := tree.Read(d.t.Context(), path); got != want || err != nil {
		d.t.Errorf("%s is %q, want %q: %v", path, got, want, err)
	}
}

func (d *checkout) apply(todo plan.Plan) error {
	_, err := apply.Plan(d.t.Context(), d.runner(), todo)
	return err
}
