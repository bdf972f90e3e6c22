// Command release writes what a package holds beside the binary: man pages, shell
// completions and the notices of third-party licences.
//
//	go run ./tools/release FOLDER
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"pullgate/internal/frontend/cli"
)

// targets are the systems that .goreleaser.yaml builds for.
var targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/release FOLDER")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string) error {
	date, err := sourceDate()
	if err != nil {
		return err
	}
	linked, err := linkedPackages(ctx, "pullgate/cmd/pullgate", targets)
	if err != nil {
		return err
	}
	licences, err := notices(linked)
	if err != nil {
		return err
	}
	root := cli.Commands()
	return errors.Join(
		write(filepath.Join(folder, "THIRD-PARTY-NOTICES.txt"), licences),
		writeCompletions(filepath.Join(folder, "completions"), root),
		writeManual(filepath.Join(folder, "man"), root, date),
	)
}

// sourceDate lets two builds of one commit give the same pages.
func sourceDate() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		return time.Now(), nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH must be a number of seconds, not %q", epoch)
	}
	return time.Unix(seconds, 0), nil
}

// writeCompletions names each script as its shell looks for it.
func writeCompletions(folder string, root *cobra.Command) error {
	var bash, zsh, fish, powerShell bytes.Buffer
	return errors.Join(
		root.GenBashCompletionV2(&bash, true),
		root.GenZshCompletion(&zsh),
		root.GenFishCompletion(&fish, true),
		root.GenPowerShellCompletionWithDesc(&powerShell),
		write(filepath.Join(folder, "pullgate.bash"), bash.Bytes()),
		write(filepath.Join(folder, "_pullgate"), zsh.Bytes()),
		write(filepath.Join(folder, "pullgate.fish"), fish.Bytes()),
		write(filepath.Join(folder, "pullgate.ps1"), powerShell.Bytes()),
	)
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
