//go:build unix

package shell

import (
	"context"
	"os/exec"
	"syscall"
)

// inShell gives the command a session of its own. That makes it a process
// group, and makes a prompt on the terminal fail instead of hanging.
func inShell(ctx context.Context, line string) *exec.Cmd {
	process := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error {
		killLeftovers(process.Process.Pid)
		return nil
	}
	return process
}

func killLeftovers(group int) {
	_ = syscall.Kill(-group, syscall.SIGKILL) // usually none is left
}
