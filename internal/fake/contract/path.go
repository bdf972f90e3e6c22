// Package contract finds the published contracts and the data sets that tests
// read in place. They live outside the repository, in the folder that
// PULLGATE_TESTDATA names, so a fresh clone passes its tests without them.
//
// The validators built on those files are in the subpackage validate, which
// keeps this one cheap to import.
package contract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Env is the variable that names the folder holding contracts/ and data/.
const Env = "PULLGATE_TESTDATA"

// Available reports whether the folder has been named.
func Available() bool { return os.Getenv(Env) != "" }

// Path returns the absolute path of rel, such as "data/gh-checks", in that
// folder. It skips the test when no folder is named, and fails it when the
// folder lacks rel: a typing mistake must not turn tests off unnoticed.
func Path(t testing.TB, rel string) string {
	t.Helper()
	if !Available() {
		t.Skipf("needs %s: set %s to the folder that holds it", rel, Env)
	}
	path, err := Locate(rel)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Locate is Path for callers that have no test at hand. A relative
// PULLGATE_TESTDATA starts at the module root, since go test runs each package
// in its own folder.
func Locate(rel string) (string, error) {
	folder := os.Getenv(Env)
	if folder == "" {
		return "", fmt.Errorf("%s is not set", Env)
	}
	if !filepath.IsAbs(folder) {
		root, err := moduleRoot()
		if err != nil {
			return "", fmt.Errorf("%s=%s: %w", Env, folder, err)
		}
		folder = filepath.Join(root, folder)
	}
	path := filepath.Join(folder, filepath.FromSlash(rel))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s: %w", Env, err)
	}
	return path, nil
}

// startDir is where the tests began. A test may move to a folder outside the module.
var startDir, errStartDir = os.Getwd()

func moduleRoot() (string, error) {
	dir := startDir
	if errStartDir != nil {
		return "", errStartDir
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("no go.mod above the working directory")
		}
		dir = parent
	}
}
