// Package shell runs a command line that pullgate did not write: a coding
// agent, or a project's checks. The command gets only the environment that it
// is given, its output is bounded, and what it started ends with it.
//
// This is not a sandbox: the command can read whatever the user can.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// maxOutput is how much of the end of each stream is kept.
	maxOutput = 1 << 20
	// pipeGrace is how long a background child may hold the output open.
	pipeGrace = time.Second
)

// A Command is a line for sh, or for cmd on Windows.
type Command struct {
	Line  string
	Dir   string
	Stdin string
	// Env is the whole environment: nothing is inherited. See [WithoutTokens]
	// and [WithoutSecrets].
	Env []string
}

// Output is the end of what a command wrote, without the keys that it was given.
type Output struct {
	Stdout, Stderr string
	// Cut says that the start of Stdout was dropped.
	Cut bool
}

// An ExitError says that a command ran, and failed.
type ExitError struct {
	// Code is -1 if a signal ended it.
	Code int
}

func (e *ExitError) Error() string {
	if e.Code < 0 {
		return "ended by a signal"
	}
	return fmt.Sprintf("exit status %d", e.Code)
}

// NotFound reports whether the shell could not find or start the program.
func (e *ExitError) NotFound() bool { return e.Code == 126 || e.Code == 127 || e.Code == 9009 }

// Run runs a command to its end, or kills it and its children when ctx ends.
// The error is then ctx's; after a failure it is an [*ExitError]. The output is
// returned either way.
func Run(ctx context.Context, command Command) (Output, error) {
	var stdout, stderr tail
	process := inShell(ctx, command.Line)
	process.Dir = command.Dir
	process.Env = append([]string{}, command.Env...) // nil would inherit everything
	process.Stdin = strings.NewReader(command.Stdin)
	process.Stdout, process.Stderr = &stdout, &stderr
	process.WaitDelay = pipeGrace
	if err := process.Start(); err != nil {
		return Output{}, fmt.Errorf("starting the shell: %w", err)
	}
	err := process.Wait()
	killLeftovers(process.Process.Pid)

	output := Output{Stdout: masked(stdout.String(), command.Env), Stderr: masked(stderr.String(), command.Env), Cut: stdout.written > maxOutput}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return output, nil
	}
	if ctx.Err() != nil {
		return output, ctx.Err()
	}
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return output, &ExitError{Code: exit.ExitCode()}
	}
	return output, err
}

// A tail keeps the last maxOutput bytes that are written to it.
type tail struct {
	kept    []byte
	written int64
}

func (t *tail) Write(chunk []byte) (int, error) {
	t.written += int64(len(chunk))
	t.kept = append(t.kept, chunk...)
	if len(t.kept) > 2*maxOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-maxOutput:]...)
	}
	return len(chunk), nil
}

func (t *tail) String() string { return string(t.kept[max(0, len(t.kept)-maxOutput):]) }
