//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"testing"
	"time"

	"pullgate/internal/fake/github"
)

// Each case would wait for at least a minute, so the test needs no stopwatch:
// a process that outlives the interrupt is killed, and has the wrong status.
func TestInterruptStopsAtOnce(t *testing.T) {
	waiting := github.With(&github.Pull{Checks: []github.Check{{Status: "QUEUED"}}})
	tests := []struct {
		name, args string
		world      github.World
	}{
		{"in a request", "ready 1", github.World{Faults: github.Faults{Latency: time.Hour}}},
		{"in a list", "ready --all", github.World{Faults: github.Faults{Latency: time.Hour}}},
		{"under a rate limit", "ready 1", github.World{Faults: github.Faults{SecondaryLimit: 1, RetryAfter: 80}}},
		{"between polls", "ready 1 --watch --interval 10m", waiting},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server := github.Start(t, test.world)
			var stdout bytes.Buffer
			process := exec.CommandContext(t.Context(), "pullgate", strings.Fields(test.args)...)
			process.Env, process.Dir, process.Stdout = isolated(t, server), t.TempDir(), &stdout
			begun := make(chan struct{}, 10)
			server.After(func(github.Request) *github.Reply {
				begun <- struct{}{}
				return nil
			})
			stderr, err := process.StderrPipe()
			if err != nil {
				t.Fatal(err)
			}
			start(t, process)
			if test.world.Faults.Latency > 0 {
				<-begun
			} else if _, err := stderr.Read(make([]byte, 1)); err != nil { // It says that it waits.
				t.Fatal(err)
			}
			if ended := interrupt(t, process); ended.ExitCode() != 130 || stdout.Len() > 0 {
				t.Errorf("%v, want status 130 and no result; printed %q", ended, &stdout)
			}
		})
	}
}

func TestInterruptStopsAWaitForInput(t *testing.T) {
	if signal.Ignored(os.Interrupt) {
		t.Skip("a background job's children ignore Ctrl-C")
	}
	process := exec.CommandContext(t.Context(), "pullgate", "ready", "--from", "-")
	process.Env = isolated(t, github.Start(t, github.World{}))
	stdin, err := process.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	start(t, process)
	// This is more than a pipe holds, so once it is written the process is reading.
	if _, err := stdin.Write(bytes.Repeat([]byte(" "), 1<<20)); err != nil {
		t.Fatal(err)
	}
	if ended := interrupt(t, process); ended.String() != "signal: interrupt" && ended.ExitCode() != 130 {
		t.Errorf("%v, want it interrupted", ended)
	}
}

func start(t *testing.T, process *exec.Cmd) {
	t.Helper()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
}

func interrupt(t *testing.T, process *exec.Cmd) *os.ProcessState {
	t.Helper()
	return stopWith(t, process, os.Interrupt)
}

func stopWith(t *testing.T, process *exec.Cmd, sent os.Signal) *os.ProcessState {
	t.Helper()
	if err := process.Process.Signal(sent); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(10*time.Second, func() { _ = process.Process.Kill() }).Stop()
	_ = process.Wait() // The state tells how it ended.
	return process.ProcessState
}
