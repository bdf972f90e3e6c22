// Package git runs the git program without letting a pull request run anything.
//
// A user's git would: filters, hooks and merge drivers are chosen by the
// commit's own attributes. So the user's [Checkout] is only asked about its
// refs and settings, and commits are read in a [Repo], a bare repository of
// pullgate's own that borrows the checkout's objects and has no configuration.
package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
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

// configured adds settings to an environment, which unlike a command line other users cannot read.
func configured(env []string, settings map[string]string) []string {
	for i, key := range slices.Sorted(maps.Keys(settings)) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, settings[key]))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
}

// parseSettings reads the output of `git config -z`.
func parseSettings(listing string) map[string]string {
	settings := map[string]string{}
	for _, record := range records(listing) {
		key, value, hasValue := strings.Cut(record, "\n")
		if settings[key] = value; !hasValue {
			settings[key] = "true"
		}
	}
	return settings
}

// records splits the output of git's -z option.
func records(out string) []string {
	return strings.FieldsFunc(out, func(char rune) bool { return char == 0 })
}

func command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, "git", args...)
	// A helper that git started may hold its output open after git is stopped.
	process.Dir, process.Env, process.WaitDelay = dir, env, 2*time.Second
	return process
}

// run returns git's output, also when it fails.
func run(ctx context.Context, dir string, env []string, input string, args ...string) (string, error) {
	process := command(ctx, dir, env, args...)
	var stdout, stderr strings.Builder
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := process.Run(); err != nil {
		return stdout.String(), fmt.Errorf("git %s: %s: %w", args[0], cmp.Or(strings.TrimSpace(stderr.String()), "failed"), err)
	}
	return stdout.String(), nil
}

// isObjectID keeps text from an API from being read as an option or a revision range.
func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
