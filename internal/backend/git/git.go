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

	"pullgate/internal/diff"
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

// run returns git's output, also when it fails. It stops git once the output passes [diff.MaxSize].
func run(ctx context.Context, dir string, env []string, input string, args ...string) (string, error) {
	return runWithin(ctx, diff.MaxSize, dir, env, input, args...)
}

var errTooMuchOutput = fmt.Errorf("its output is larger than the limit of %d MiB", diff.MaxSize>>20)

func runWithin(ctx context.Context, limit int, dir string, env []string, input string, args ...string) (string, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	process := command(running, dir, env, args...)
	stdout, stderr := &output{room: limit, full: stop}, &output{room: 64 << 10, full: func() {}}
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(input), stdout, stderr
	switch err := process.Run(); {
	case stdout.room < 0:
		return "", fmt.Errorf("git %s: %w", args[0], errTooMuchOutput)
	case err != nil:
		return stdout.String(), fmt.Errorf("git %s: %s: %w", args[0], cmp.Or(strings.TrimSpace(stderr.String()), "failed"), err)
	}
	return stdout.String(), nil
}

// An output collects a stream up to a limit, and discards the rest. It keeps
// chunks, because a growing buffer would leave several copies for the collector.
type output struct {
	chunks []string
	room   int
	// full is called for each write past the limit.
	full func()
}

func (o *output) Write(chunk []byte) (int, error) {
	if o.room -= len(chunk); o.room < 0 {
		o.full()
	} else {
		o.chunks = append(o.chunks, string(chunk))
	}
	return len(chunk), nil
}

func (o *output) String() string { return strings.Join(o.chunks, "") }

// isObjectID keeps text from an API from being read as an option or a revision range.
func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
