package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A floor is a layer of docs/architecture.md. Imports point down only.
type floor int

const (
	unplaced floor = iota
	plainTypes
	rules
	judges
	backend
	middle
	job
	frontend
	fakes
)

func floorOf(pkg string) floor {
	switch top(pkg) {
	case "pr", "policy", "plan", "finding", "diff", "llm", "render", "textfile":
		return plainTypes
	case "rules":
		return rules
	case "ready", "check", "triage", "merge", "review", "fix", "setup", "stats":
		return judges
	case "backend", "forge":
		return backend
	case "load", "source", "apply":
		return middle
	case "job", "dispatch":
		return job
	case "frontend":
		return frontend
	case "fake":
		return fakes
	}
	return unplaced
}

func top(pkg string) string {
	first, _, _ := strings.Cut(pkg, "/")
	return first
}

// forbidden says why a package may not import another, or "".
func forbidden(pkg, imported string) string {
	from := floorOf(pkg)
	inner, isOwn := strings.CutPrefix(imported, "pullgate/internal/")
	if !isOwn {
		if from <= judges && slices.Contains([]string{"os", "os/exec", "net", "net/http"}, imported) {
			return "it must stay pure"
		}
		return ""
	}
	switch to := floorOf(inner); {
	case to > from:
		return "imports point down only"
	case from == judges && to == judges && top(pkg) != top(inner):
		return "the jobs do not import each other"
	case from == backend && to != backend && to != plainTypes:
		return "the backend imports only plain types"
	case from == frontend && top(inner) == "backend":
		return "a front end reaches the outside through job"
	case strings.HasPrefix(inner, "forge/") && inner != "forge/forges" && top(pkg) != "forge":
		return "only the table of forges names an adapter"
	case pkg == "pr":
		return "pr stands on nothing"
	}
	return ""
}

func TestImportsKeepToTheirFloors(t *testing.T) {
	files := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		files++
		pkg := filepath.ToSlash(filepath.Dir(path))
		if floorOf(pkg) == unplaced {
			t.Errorf("%s is on no floor", pkg)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := forbidden(pkg, imported); why != "" {
				t.Errorf("%s imports %s, but %s", path, imported, why)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestFloorsRefuseWhatTheyShould(t *testing.T) {
	for _, pair := range [][2]string{
		{"ready", "pullgate/internal/forge/github"},
		{"ready", "pullgate/internal/check"},
		{"ready", "net/http"},
		{"forge/github", "pullgate/internal/rules/ci"},
		{"frontend/cli", "pullgate/internal/backend/git"},
		{"job", "pullgate/internal/forge/github"},
		{"job", "pullgate/internal/fake/github"},
		{"pr", "pullgate/internal/policy"},
	} {
		if forbidden(pair[0], pair[1]) == "" {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}
