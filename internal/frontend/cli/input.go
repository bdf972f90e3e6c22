package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"pullgate/internal/diff"
	"pullgate/internal/textfile"
)

// The largest files that are read.
const (
	maxConfigBytes = 1 << 20
	maxInputBytes  = 64 << 20
)

// readText reads a file that a person may have saved; "-" is standard input.
func readText(path string, limit int64) (string, error) {
	data, err := readBytes(path, limit)
	var text string
	if err == nil {
		text, err = textfile.Decode(data)
	}
	return text, cannotRead(path, err)
}

// readDiff leaves a diff's bytes alone, since its files may have any encoding and line ends.
func readDiff(path string) (string, error) {
	data, err := readBytes(path, diff.MaxSize)
	return string(data), cannotRead(path, err)
}

func cannotRead(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return nil
}

func readBytes(path string, limit int64) (data []byte, err error) {
	errTooLarge := fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, source.Close()) }()
	}
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, errTooLarge
	}
	return interruptibly(func() ([]byte, error) {
		// Reading in pieces spares a pipe that is too long the copy into one.
		var pieces [][]byte
		for size := int64(0); size <= limit; {
			piece := make([]byte, 64<<10)
			length, err := io.ReadFull(source, piece)
			pieces, size = append(pieces, piece[:length]), size+int64(length)
			if ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); ended && size <= limit {
				return slices.Concat(pieces...), nil
			} else if !ended && err != nil {
				return nil, err
			}
		}
		return nil, errTooLarge
	})
}

// interruptibly lets Ctrl-C end a read of a terminal or a pipe, which heeds no context.
func interruptibly[T any](read func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done, interrupt := make(chan outcome, 1), make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupt)
	go func() {
		value, err := read()
		done <- outcome{value, err}
	}()
	select {
	case got := <-done:
		return got.value, got.err
	case <-interrupt:
		var none T
		return none, exitInterrupted
	}
}
