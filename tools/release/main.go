// Command release writes what a package holds beside the binary: man pages, shell
// completions and the notices of third-party licences.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"pullgate/internal/frontend/cli"
)

// targets are the systems that .goreleaser.yaml builds for.
var targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	var date time.Time
	flag.TextVar(&date, "date", time.Now(), "the man pages' `date`, as in RFC 3339")
	folder := flag.String("out", "build", "the `folder` to write to")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), *folder, date); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, date time.Time) error {
	linked, err := linkedPackages(ctx)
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
