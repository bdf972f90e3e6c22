package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pullgate/internal/load"
	"pullgate/internal/policy"
)

// runFlags are the flags of every command that reads a pull request.
type runFlags struct {
	repo    string
	config  string
	presets []string
	verbose bool
}

func (f *runFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.repo, "repo", "R", "", "the repository, as `[HOST/]OWNER/REPO`")
	flags.StringVar(&f.config, "config", "", "use this policy `file` instead of the repository's .pullgate.yml")
	flags.StringSliceVar(&f.presets, "preset", nil, "apply the built-in preset with this `name`")
	flags.BoolVar(&f.verbose, "verbose", false, "log each request and its time")
}

func (f *runFlags) loader(console *console) (*load.Loader, error) {
	settings, err := f.settings(console)
	if err != nil {
		return nil, err
	}
	return load.New(settings), nil
}

func (f *runFlags) settings(console *console) (load.Settings, error) {
	settings := load.Settings{
		Repo:     cmp.Or(f.repo, os.Getenv("GH_REPO")),
		Presets:  f.presets,
		Version:  buildVersion(),
		OwnRun:   load.OwnRunFromEnv(),
		Log:      slog.New(noteHandler{console: console, verbose: f.verbose}),
		Progress: func(done, total int) { console.progress(fmt.Sprintf("Read %d of %d pull requests", done, total)) },
	}
	if f.config != "" {
		text, err := readText(f.config, maxConfigBytes)
		if err != nil {
			return settings, err
		}
		settings.Config = &policy.File{Name: f.config, Text: text}
	}
	return settings, nil
}

// selectionFlags choose several pull requests at once.
type selectionFlags struct {
	all    bool
	search string
}

func (f *selectionFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.all, "all", false, "take every open pull request")
	command.Flags().StringVar(&f.search, "search", "", "take the open pull requests that match this search `query`")
}

func (f *selectionFlags) selection(command *cobra.Command, names []string) (load.Selection, error) {
	switch searching := command.Flags().Changed("search"); {
	case searching && strings.TrimSpace(f.search) == "":
		return load.Selection{}, errors.New("--search needs a query; --all takes every open pull request")
	case searching && f.all, len(names) > 0 && (searching || f.all):
		return load.Selection{}, errors.New("give only one of: pull requests, --all, --search")
	}
	return load.Selection{Names: names, All: f.all, Search: f.search}, nil
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) register(command *cobra.Command, name, usage string, allowed ...string) {
	c.allowed = allowed
	command.Flags().Var(c, name, usage+": "+strings.Join(allowed, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "name" }

func (c *choice) Set(value string) error {
	if c.value = strings.ToLower(value); !slices.Contains(c.allowed, c.value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	return nil
}
