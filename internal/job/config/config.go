// Package configjob runs `pullgate config`.
package configjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"pullgate/internal/load"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// A Configuration is the effective policy. Its JSON is a stable format.
type Configuration struct {
	Schema int `json:"schema"`
	// Source says whose files were read.
	Source   string           `json:"source"`
	Settings []policy.Setting `json:"settings"`

	// Sources are the files that it was made from.
	Sources policy.Sources `json:"-"`
	Policy  *policy.Policy `json:"-"`
}

// Run returns the policy that a pull request would meet: the default
// branch's, or with no repository or token to go by, that of the files here.
func Run(ctx context.Context, loader *load.Loader) (*Configuration, error) {
	repo, client, unreachable := loader.RepoForge(ctx)
	source := "the default branch of " + repo.Qualified()
	var files map[string][]byte
	var err error
	switch {
	case unreachable == nil:
		if files, err = client.ReadFiles(ctx, repo, "HEAD", policy.Paths()); err == nil && loader.InCheckoutOf(ctx, repo) {
			loader.NoteLocalPolicyEdits(ctx, files, source)
		}
	case loader.Repo != "" && !load.Unauthenticated(unreachable):
		return nil, unreachable
	default:
		source = "the files here"
		loader.Note(ctx, "reading the files here, not the default branch's: "+unreachable.Error())
		files, err = filesHere(ctx, loader, policy.Paths())
	}
	rules, err := loader.LoadPolicy(ctx, repo, pr.Partial(files, err))
	if err != nil {
		return nil, err
	}
	return &Configuration{Schema: 1, Source: source, Settings: rules.Policy.Settings(), Sources: rules.Sources, Policy: rules.Policy}, nil
}

// filesHere reads those of the paths that the work tree has.
func filesHere(ctx context.Context, loader *load.Loader, paths []string) (map[string][]byte, error) {
	root, err := loader.Root(ctx)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := map[string][]byte{}
	for _, path := range paths {
		if data, err := root.ReadFile(path); err == nil {
			files[path] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// Text returns one line for each value, with its source.
func (c *Configuration) Text(term render.Terminal) string {
	var page strings.Builder
	page.WriteString(term.Paint(render.Faint, "# The policy, from "+render.Line(c.Source)) + "\n")
	for _, setting := range c.Settings {
		fmt.Fprintf(&page, "%s: %s  %s\n", render.Line(setting.Key), render.Block(literal(setting.Value)), term.Paint(render.Faint, "# "+render.Line(setting.From)))
	}
	return page.String()
}

// Markdown returns the same as a table.
func (c *Configuration) Markdown() string {
	var rows [][]render.Cell
	for _, setting := range c.Settings {
		rows = append(rows, []render.Cell{{Text: setting.Key}, {Text: literal(setting.Value)}, {Text: setting.From}})
	}
	return render.MarkdownTable([]string{"Key", "Value", "From"}, rows)
}

func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A setting is a number, a truth, a text or a list of those.
	return strings.TrimSpace(text.String())
}
