// Package git runs the git program without letting a pull request run anything.
//
// A user's git would: filters, hooks and merge drivers are chosen by the
// commit's own attributes. So the user's [Checkout] is only asked about its
// refs and settings, and commits are read in a [Store], a bare repository of
// pullgate's own that borrows the checkout's objects and has no configuration.
package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// offline stops a partial clone from fetching the objects that it lacks.
func offline(env []string) []string {
	return append(env, "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
}

// unconfigured is the environment without the user's git settings.
func unconfigured() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1")
}

// run returns git's output, also when it fails.
func run(ctx context.Context, dir string, env []string, input string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env, command.Stdin = dir, env, strings.NewReader(input)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		return stdout.String(), fmt.Errorf("git %s: %s: %w", args[0], cmp.Or(strings.TrimSpace(stderr.String()), "failed"), err)
	}
	return stdout.String(), nil
}

// isObjectID keeps text from an API from being read as an option or a revision range.
func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
