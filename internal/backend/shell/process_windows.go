package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func inShell(ctx context.Context, line string) *exec.Cmd {
	shell := cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
	process := exec.CommandContext(ctx, shell)
	// cmd has its own quoting rules: with /s it takes all between the outer quotes.
	process.SysProcAttr = &syscall.SysProcAttr{
		CmdLine:       syscall.EscapeArg(shell) + ` /d /s /c "` + line + `"`,
		CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	process.Cancel = func() error {
		tree := exec.CommandContext(context.WithoutCancel(ctx), "taskkill", "/t", "/f", "/pid", strconv.Itoa(process.Process.Pid))
		if tree.Run() != nil {
			return process.Process.Kill()
		}
		return nil
	}
	return process
}

// killLeftovers can do nothing: once a process has ended, its id no longer
// leads to its children.
func killLeftovers(int) {}
