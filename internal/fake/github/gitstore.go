package github

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1" //nolint:gosec // Git names its objects by SHA-1.
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// gitStore is a git repository in memory. It computes the same object names as
// git, so a thousand pull requests cost no process, and it becomes a bare
// repository on disk only when a diff or a clone needs one.
type gitStore struct {
	objects   map[string]*gitObject
	refs      map[string]string
	branches  map[string][]string // the commits of each base branch, oldest first
	outsiders map[string]bool     // the authors of pull requests from forks

	disk      sync.Mutex // guards the rest, which readers of the world change
	dir       string
	unwritten []*gitObject
}

type gitObject struct {
	kind, oid string
	data      string      // as git stores it
	entries   []treeEntry // of a tree
	tree      *gitObject  // of a commit, like the rest
	parent    string
	message   string
}

type treeEntry struct {
	name   string
	object *gitObject
}

const (
	kindBlob   = "blob"
	kindTree   = "tree"
	kindCommit = "commit"
	// commitTime dates every commit, so that object names are the same on each run.
	commitTime = 1_767_225_600
)

func commitDate() time.Time { return time.Unix(commitTime, 0).UTC() }

func (o *gitObject) encoded() []byte {
	return fmt.Appendf(nil, "%s %d\x00%s", o.kind, len(o.data), o.data)
}

func (o *gitObject) mode() int {
	if o.kind == kindTree {
		return 0o40000
	}
	return 0o100644
}

func (o *gitObject) isBinary() bool {
	const sniffed = 8000 // as in git
	return strings.ContainsRune(o.data[:min(len(o.data), sniffed)], 0)
}

// at returns the object at a path below a tree, or nil.
func (o *gitObject) at(path string) *gitObject {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		at := slices.IndexFunc(o.entries, func(entry treeEntry) bool { return entry.name == name })
		if at < 0 {
			return nil
		}
		o = o.entries[at].object
	}
	return o
}

func (g *gitStore) add(object *gitObject) *gitObject {
	sum := sha1.Sum(object.encoded()) //nolint:gosec // See the import.
	object.oid = hex.EncodeToString(sum[:])
	if known := g.objects[object.oid]; known != nil {
		return known
	}
	g.objects[object.oid] = object
	g.unwritten = append(g.unwritten, object)
	return object
}

func (g *gitStore) addTree(files map[string]string) *gitObject {
	// Git sorts a folder as if its name ended in a slash.
	children := map[string]*gitObject{}
	folders := map[string]map[string]string{}
	for path, content := range files {
		folder, rest, nested := strings.Cut(path, "/")
		switch {
		case !nested:
			children[path] = g.add(&gitObject{kind: kindBlob, data: content})
		case folders[folder] == nil:
			folders[folder] = map[string]string{rest: content}
		default:
			folders[folder][rest] = content
		}
	}
	for folder, files := range folders {
		children[folder+"/"] = g.addTree(files)
	}
	var entries []treeEntry
	var data strings.Builder
	for _, key := range slices.Sorted(maps.Keys(children)) {
		entry := treeEntry{strings.TrimSuffix(key, "/"), children[key]}
		oid, _ := hex.DecodeString(entry.object.oid)
		fmt.Fprintf(&data, "%o %s\x00%s", entry.object.mode(), entry.name, oid)
		entries = append(entries, entry)
	}
	return g.add(&gitObject{kind: kindTree, data: data.String(), entries: entries})
}

// addCommit commits a tree. Authors differ so that equal changes do not share a commit.
func (g *gitStore) addCommit(tree *gitObject, parent, author, message string) string {
	data := "tree " + tree.oid + "\n"
	if parent != "" {
		data += "parent " + parent + "\n"
	}
	person := fmt.Sprintf("Developer <%s@example.com> %d +0000", author, commitTime)
	data += fmt.Sprintf("author %s\ncommitter %s\n\n%s\n", person, person, message)
	return g.add(&gitObject{kind: kindCommit, data: data, tree: tree, parent: parent, message: message}).oid
}

// filesOf lists every file below a tree.
func filesOf(tree *gitObject) map[string]string {
	files := map[string]string{}
	for _, entry := range tree.entries {
		if entry.object.kind == kindBlob {
			files[entry.name] = entry.object.data
		}
		for path, content := range filesOf(entry.object) {
			files[entry.name+"/"+path] = content
		}
	}
	return files
}

// write brings the bare repository up to date, and returns its folder.
func (g *gitStore) write(tempDir func() string, defaultBranch string) (string, error) {
	g.disk.Lock()
	defer g.disk.Unlock()
	if g.dir == "" {
		g.dir = tempDir()
	}
	files := map[string][]byte{
		"HEAD":   []byte("ref: refs/heads/" + defaultBranch + "\n"),
		"config": []byte("[core]\n\tbare = true\n[uploadpack]\n\tallowAnySHA1InWant = true\n"),
	}
	for name, oid := range g.refs {
		files[name] = []byte(oid + "\n")
	}
	compressor := zlib.NewWriter(nil)
	for _, object := range g.unwritten {
		var packed bytes.Buffer
		compressor.Reset(&packed)
		_, err := compressor.Write(object.encoded())
		if err := errors.Join(err, compressor.Close()); err != nil {
			return "", err
		}
		files["objects/"+object.oid[:2]+"/"+object.oid[2:]] = packed.Bytes()
	}
	g.unwritten = nil
	return g.dir, writeChanged(g.dir, files)
}

// writeChanged leaves equal files alone, since git may be reading them.
func writeChanged(dir string, files map[string][]byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	for name, content := range files {
		// A pushed object is read-only, and compressed in git's own way.
		if old, _ := root.ReadFile(name); !bytes.Equal(old, content) && (old == nil || !strings.HasPrefix(name, "objects/")) {
			err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o750), root.WriteFile(name, content, 0o600))
		}
	}
	return errors.Join(err, root.Close())
}

// runGit runs git in a bare repository, without the user's configuration.
func runGit(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, "git", args...) //nolint:gosec // The fake chooses the arguments.
	command.Env = []string{"GIT_DIR=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "PATH=" + os.Getenv("PATH")}
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, stderr.String())
	}
	return string(out), err
}
