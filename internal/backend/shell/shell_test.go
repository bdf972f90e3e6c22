//go:build unix

package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func path() []string { return []string{"PATH=" + os.Getenv("PATH")} }

func TestAFailureKeepsItsOutput(t *testing.T) {
	output, err := Run(t.Context(), Command{Line: "cat; echo oops >&2; exit 3", Stdin: "task", Env: path()})
	if exit, _ := errors.AsType[*ExitError](err); exit == nil || exit.Code != 3 || output != (Output{Stdout: "task", Stderr: "oops\n"}) {
		t.Errorf("got %+v, %v", output, err)
	}
}

func TestNothingIsInheritedAndStdinNeedNotBeRead(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	output, err := Run(t.Context(), Command{Line: `echo "[$INHERITED]"`, Stdin: strings.Repeat("x", 1<<20)})
	if err != nil || output.Stdout != "[]\n" {
		t.Errorf("got %+v, %v", output, err)
	}
}

func TestOutputHoldsNoKeyThatTheCommandWasGiven(t *testing.T) {
	env := []string{"ANTHROPIC_AUTH_TOKEN=an-invented-token", "OTHER_API_KEY=an-invented-key", "OPENAI_API_KEY=not-needed", "DB_PASSWORD=also_a_name_in_code"}
	output, err := Run(t.Context(), Command{Line: `echo $ANTHROPIC_AUTH_TOKEN $OPENAI_API_KEY $DB_PASSWORD; echo $OTHER_API_KEY >&2`, Env: env})
	if err != nil || output != (Output{Stdout: "*** not-needed also_a_name_in_code\n", Stderr: "***\n"}) {
		t.Errorf("got %+v, %v", output, err)
	}
}

func TestLongOutputKeepsItsEnd(t *testing.T) {
	output, err := Run(t.Context(), Command{Line: "cat; echo end", Stdin: strings.Repeat("x", 3*maxOutput), Env: path()})
	if err != nil || !output.Cut || len(output.Stdout) != maxOutput || !strings.HasSuffix(output.Stdout, "xend\n") {
		t.Errorf("got %d bytes, %v", len(output.Stdout), err)
	}
}

// The child holds a pipe open, so the end of the pipe proves the end of the child.
func TestChildrenEndWithTheCommand(t *testing.T) {
	for ending, want := range map[string]error{"wait": context.Canceled, "exit": nil} {
		dir := t.TempDir()
		if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() {
			_, err := Run(ctx, Command{Line: "exec 3>pipe; (printf 1 >&3; sleep 30; printf survived >&3) & " + ending, Dir: dir, Env: path()})
			ended <- err
		}()
		pipe, err := os.Open(filepath.Join(dir, "pipe"))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = pipe.Read(make([]byte, 1))
		if want != nil {
			cancel()
		}
		rest, _ := io.ReadAll(pipe)
		if err := errors.Join(<-ended, pipe.Close()); !errors.Is(err, want) || len(rest) > 0 {
			t.Errorf("%s: got %v, and %q", ending, err, rest)
		}
		cancel()
	}
}
