package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	configjob "pullgate/internal/job/config"
	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/render"
)

func newConfig(console *console) *cobra.Command {
	var path string
	command := readOnlyCommand(console, &cobra.Command{
		Use:   "config",
		Short: "Print the policy, and where each value comes from",
		Long: `Print the policy that applies to pull requests, and where each value comes from.
It reads the default branch. Without a token it reads the files in this folder.

A repository's .pullgate.yml builds on its organisation's policy, which is
pullgate.yml in the repository OWNER/.github. The output says whether that file
was found, and which keys it locks.`,
		Example: `  pullgate config
  pullgate config --preset n8n
  pullgate config --check .pullgate.yml`,
	}, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		if path != "" {
			return validFile{Schema: 1, File: path, Valid: true}, exitGood, checkConfig(ctx, loader, path)
		}
		config, err := configjob.Run(ctx, loader)
		return config, exitGood, err
	})
	command.Flags().StringVar(&path, "check", "", "only validate this `file`, offline")
	return command
}

func checkConfig(ctx context.Context, loader *load.Loader, path string) error {
	text, err := readText(path, maxConfigBytes)
	if err != nil {
		return err
	}
	sources := policy.FromFile(policy.File{Name: path, Text: text}).Offline()
	if shared := slices.Sorted(maps.Keys(sources.Shared)); len(shared) > 0 {
		loader.Note(ctx, fmt.Sprintf("checking offline, without %s: `pullgate config --config %s` reads all that it extends", render.List(shared, 5), path))
	}
	// A file in another tool's format is known to the policy by its usual path.
	if _, err = load.ParsePolicy(sources); err != nil && !strings.Contains(err.Error(), path) {
		return fmt.Errorf("%s, read as %w", path, err)
	}
	return err
}

type validFile struct {
	Schema int    `json:"schema"`
	File   string `json:"file"`
	Valid  bool   `json:"valid"`
}

func (v validFile) Text(render.Terminal) string { return render.Line(v.File) + " is valid.\n" }
func (v validFile) Markdown() string            { return render.Code(v.File) + " is valid.\n" }
