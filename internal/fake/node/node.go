// Package node runs the tests whose client is not ours: scripts over packages
// from npm, which are installed outside the checkout and found through NODE_PATH.
package node

import (
	"os"
	"os/exec"
	"testing"
)

// Script returns the command that runs a CommonJS script. These tests are slow
// and need more than Go, so without PULLGATE_TEST_ALL=1 the test is skipped.
func Script(t *testing.T, path string, arguments ...string) *exec.Cmd {
	t.Helper()
	if os.Getenv("PULLGATE_TEST_ALL") != "1" {
		t.Skip("needs Node and what .ci/run installs; PULLGATE_TEST_ALL=1 runs it")
	}
	return exec.CommandContext(t.Context(), "node", append([]string{path}, arguments...)...)
}
