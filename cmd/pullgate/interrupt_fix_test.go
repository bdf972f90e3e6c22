//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pullgate/internal/fake/github"
)

// fixing returns a repair that is yet to start, and its temporary folder.
func fixing(t *testing.T, args ...string) (process *exec.Cmd, temp string) {
	server := github.Start(t, github.With(&github.Pull{Files: []github.File{{Path: "cart.sh", Content: "total=1\n"}}}))
	temp = t.TempDir()
	process = exec.CommandContext(t.Context(), "pullgate", append([]string{"fix", "1", "--model", "none", "--findings", "-"}, args...)...)
	process.Env = append(isolated(t, server), "GIT_ALLOW_PROTOCOL=http", "PATH="+os.Getenv("PATH"), "TMPDIR="+temp)
	process.Dir = t.TempDir()
	process.Stdin = strings.NewReader(`[{"path": "cart.sh", "quote": "total=1", "claim": "Off by one", "failure": "An empty cart costs 1.", "severity": "high"}]`)
	return process, temp
}

func TestAFixThatNobodyReadsLeavesNoClone(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	process, temp := fixing(t, "--agent", "true")
	process.Stdout, process.Stderr = writer, writer
	ended := errors.Join(reader.Close(), process.Run(), writer.Close())
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v, and left %v", ended, left)
	}
}

// The children hold a pipe open, so the end of the pipe proves that they have ended.
func TestInterruptedFixLeavesNoCloneAndNoChild(t *testing.T) {
	const hang = `exec > "$PIPE"; sleep 600 & echo; wait`
	for name, each := range map[string]struct {
		sent os.Signal
		args []string
	}{
		"in the agent":    {os.Interrupt, []string{"--agent", hang}},
		"in a check":      {os.Interrupt, []string{"--agent", "true", "--check", hang}},
		"terminal closed": {syscall.SIGHUP, []string{"--agent", hang}},
	} {
		t.Run(name, func(t *testing.T) {
			if each.sent == syscall.SIGHUP && signal.Ignored(each.sent) {
				t.Skip("the tests run under nohup")
			}
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			process, temp := fixing(t, each.args...)
			process.Env = append(process.Env, "PIPE="+pipe)
			start(t, process)
			children, err := os.Open(pipe)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = children.Close() }()
			if _, err := children.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			ended := stopWith(t, process, each.sent)
			_, err = io.ReadAll(children)
			if left, _ := os.ReadDir(temp); err != nil || ended.ExitCode() != 130 || len(left) > 0 {
				t.Errorf("%v, and left %v: %v", ended, left, err)
			}
		})
	}
}
