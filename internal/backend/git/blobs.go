package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"pullgate/internal/diff"
)

var errMissingBlob = fmt.Errorf("this checkout lacks its content: %w", diff.ErrPartialTree)

// A blobReader reads any number of blobs through one git process.
type blobReader struct {
	mutex    sync.Mutex
	process  *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
}

// blob returns a blob's content. With [diff.ErrTooLarge] it returns the start.
func (r *Repo) blob(ctx context.Context, id string) (string, error) {
	reader := &r.blobs
	reader.mutex.Lock()
	defer reader.mutex.Unlock()
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	if reader.process == nil {
		// The process outlives this call, and ends when the repository is closed.
		if err := reader.start(command(context.WithoutCancel(ctx), r.dir, r.env(), "cat-file", "--batch")); err != nil {
			return "", err
		}
	}
	process := reader.process.Process
	release := context.AfterFunc(ctx, func() { _ = process.Kill() })
	content, err := reader.read(id)
	if killed := !release(); killed || err != nil {
		reader.stop() // The rest of its reply would be taken for the next.
		return content, cmp.Or(context.Cause(ctx), err)
	}
	return content, nil
}

func (b *blobReader) start(process *exec.Cmd) error {
	requests, err := process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	b.process, b.requests, b.replies = process, requests, bufio.NewReader(replies)
	return nil
}

func (b *blobReader) read(id string) (string, error) {
	if _, err := io.WriteString(b.requests, id+"\n"); err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.replies.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(header), id+" blob "))
	if err != nil {
		return "", errMissingBlob
	}
	var tooLarge error
	if size > diff.MaxFileSize {
		size, tooLarge = binaryCheckSize, diff.ErrTooLarge
	}
	content := make([]byte, size+1) // A line feed follows.
	if _, err := io.ReadFull(b.replies, content); err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	return string(content[:size]), tooLarge
}

func (b *blobReader) stop() {
	if b.process != nil {
		// It only reads, so how it ends does not matter.
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
		b.process = nil
	}
}

func (b *blobReader) close() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.stop()
}

// write stores a blob and returns its id.
func (r *Repo) write(ctx context.Context, content string) (string, error) {
	id, err := r.gitWithInput(ctx, content, "hash-object", "-w", "--no-filters", "--stdin")
	return strings.TrimSpace(id), err
}
