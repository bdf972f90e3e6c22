// Package cache keeps what pullgate remembers between runs, under the user's
// cache folder. All of it can be deleted at any time.
package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const dirVariable = "PULLGATE_CACHE_DIR"

// Dir returns the absolute path of pullgate's cache folder, which may not exist yet.
func Dir() (string, error) {
	if dir := os.Getenv(dirVariable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): set %s", err, dirVariable)
	}
	return filepath.Join(dir, "pullgate"), nil
}

// writePrivately makes a file that only its owner can read, and that a reader
// sees whole or not at all.
func writePrivately(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
