package fixjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"pullgate/internal/backend/git"
	"pullgate/internal/backend/shell"
	"pullgate/internal/diff"
	"pullgate/internal/fix"
	"pullgate/internal/render"
	"pullgate/internal/review/analyze"
)

// maxCheckOutput is how much of a check's output the next round is shown.
const maxCheckOutput = 8000

var errTooSlow = errors.New("it was stopped")

// A workspace is a scratch clone as the repair loop sees it.
type workspace struct {
	*git.Scratch
	repo    *git.Repo
	timeout time.Duration
	// mask hides the secrets of the change under repair.
	mask func(string) string
}

// Record implements [fix.Workspace].
func (w *workspace) Record(ctx context.Context) (string, error) {
	tree, err := w.Scratch.Record(ctx)
	if errors.Is(err, git.ErrNotPlain) {
		return "", fmt.Errorf("%w: %w", fix.ErrTampered, err)
	}
	return tree, err
}

// Compare implements [fix.Workspace]. It masks secrets in the change.
func (w *workspace) Compare(ctx context.Context, from, to string) (diff.Change, error) {
	change, err := w.unmasked(ctx, from, to)
	masked, _, _ := analyze.Mask(ctx, change)
	return masked, cmp.Or(err, ctx.Err())
}

func (w *workspace) unmasked(ctx context.Context, from, to string) (diff.Change, error) {
	before, beforeErr := w.repo.Tree(ctx, from)
	after, afterErr := w.repo.Tree(ctx, to)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return diff.Change{Base: diff.MemoryTree{}, Head: diff.MemoryTree{}}, err
	}
	files, err := w.repo.Change(ctx, from, after)
	return diff.Change{Files: files, Base: before, Head: after}, err
}

// Read implements [fix.Workspace].
func (w *workspace) Read(ctx context.Context, tree, path string) (string, error) {
	files, err := w.repo.ReadFiles(ctx, tree, []string{path})
	if _, found := files[path]; err == nil && !found {
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return string(files[path]), err
}

// Check implements [fix.Workspace]. The command gets none of the environment's secrets.
func (w *workspace) Check(ctx context.Context, command string) (fix.CheckRun, error) {
	output, err := w.run(ctx, w.timeout, shell.Command{Line: command, Env: shell.WithoutSecrets(os.Environ())})
	said := strings.TrimSpace(output.Stdout + "\n" + output.Stderr)
	if err != nil {
		said += "\n" + err.Error()
	}
	said = w.mask(said)
	return fix.CheckRun{Command: command, Passed: err == nil, Hung: errors.Is(err, errTooSlow), Output: render.Block(said[max(len(said)-maxCheckOutput, 0):])}, context.Cause(ctx)
}

// agent returns a repairer that runs the user's coding agent. It keeps its model keys.
func (w *workspace) agent(command string, timeout time.Duration) fix.Repairer {
	return fix.ByAgent(func(ctx context.Context, task string) (string, error) {
		output, err := w.run(ctx, timeout, shell.Command{Line: command, Stdin: task, Env: shell.WithoutTokens(os.Environ())})
		complaint := strings.TrimSpace(w.mask(output.Stderr))
		complaint = render.Clip(complaint[strings.LastIndexByte(complaint, '\n')+1:], 200)
		if failed, ok := errors.AsType[*shell.ExitError](err); ok && failed.NotFound() {
			return "", fmt.Errorf("%w: %s", fix.ErrNoRepairer, complaint)
		} else if err != nil {
			return "", fmt.Errorf("the agent failed: %s", strings.TrimSuffix(err.Error()+": "+complaint, ": "))
		}
		return w.mask(output.Stdout), nil
	})
}

func (w *workspace) run(ctx context.Context, timeout time.Duration, command shell.Command) (shell.Output, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command.Dir, command.Env = w.Dir(), git.WithoutRepoEnv(command.Env)
	output, err := shell.Run(limited, command)
	if err != nil && limited.Err() != nil {
		err = fmt.Errorf("%w after %s", errTooSlow, timeout)
	}
	return output, err
}
