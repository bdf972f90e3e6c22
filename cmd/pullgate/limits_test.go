package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullgate/internal/fake/github"
)

// A refusal is a file that is just past one of the limits in docs/performance.md.
type refusal struct {
	name string
	// command is followed by the file's path.
	command, file string
	// size extends the text, with a hole that takes no time to write.
	text string
	size int64
	want string
}

func refusals() []refusal {
	const (
		config, snapshot, findings, diff = "config --check", "ready --from", "review 1 --dry-run --findings", "review --diff"

		deep = "deeper than the limit of 100 levels"
	)
	var aliases strings.Builder
	aliases.WriteString("a0: &a0 [x]\n")
	for level := 1; level < 30; level++ {
		fmt.Fprintf(&aliases, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", level, level-1)
	}
	nested := `{"findings": ` + strings.Repeat("[", 1<<19)
	return []refusal{
		{"configuration", config, "pullgate.yml", "", 1<<20 + 1, "larger than the limit of 1 MiB"},
		{"aliases", config, "pullgate.yml", aliases.String(), 0, "with its aliases expanded, the file is larger than the limit of 1 MiB"},
		{"nested YAML", config, "pullgate.yml", nested, 0, deep},
		{"nested JSON", config, "pr-review.json", nested, 0, deep},
		{"nested snapshot", snapshot, "snapshot.json", nested, 0, deep},
		{"nested findings", findings, "findings.json", nested, 0, deep},
		{"snapshot", snapshot, "snapshot.json", "", 64<<20 + 1, "larger than the limit of 64 MiB"},
		{"findings", findings, "findings.json", "", 64<<20 + 1, "larger than the limit of 64 MiB"},
		{"diff", diff, "change.diff", "", 256<<20 + 1, "larger than the limit of 256 MiB"},
	}
}

// arguments writes the file, and returns the command that reads it.
func (r refusal) arguments(t testing.TB) []string {
	path := filepath.Join(t.TempDir(), r.file)
	if err := errors.Join(os.WriteFile(path, []byte(r.text), 0o600), os.Truncate(path, max(r.size, int64(len(r.text))))); err != nil {
		t.Fatal(err)
	}
	return append(strings.Fields(r.command), path)
}

func TestAFilePastALimitIsRefusedByName(t *testing.T) {
	t.Parallel()
	user := newUser(t, github.World{})
	for _, each := range refusals() {
		got := user.run(each.arguments(t)...)
		if got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, each.want) || !strings.Contains(got.stderr, each.file) {
			t.Errorf("%s: got %+v, want %q", each.name, got, each.want)
		}
	}
	// A pipe has no size to go by.
	for size, want := range map[int]int{1 << 20: 0, 1<<20 + 1: 2} {
		user.stdin = strings.Repeat("#", size)
		if got := user.run("config", "--check", "-"); got.status != want || strings.Contains(got.stderr, "limit of 1 MiB") != (want == 2) {
			t.Errorf("%d bytes: got %+v", size, got)
		}
	}
}
