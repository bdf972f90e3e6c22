// Package configjob runs `pullgate config`.
package configjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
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
	Source string `json:"source"`
	// Organisation says what became of the search for the organisation's file.
	Organisation Organisation `json:"organisation"`
	// Extends names the shared files that were read.
	Extends  []string         `json:"extends"`
	Locks    []policy.Lock    `json:"locks"`
	Notes    []policy.Note    `json:"notes"`
	Settings []policy.Setting `json:"settings"`

	// Sources are the files that it was made from.
	Sources policy.Sources `json:"-"`
	Policy  *policy.Policy `json:"-"`
}

// Organisation is the search for the organisation's file.
type Organisation struct {
	// File is where it was looked for. It is "" if the forge could not be asked.
	File  string `json:"file"`
	Found bool   `json:"found"`
}

// String says which policy was found. A forge does not tell a private repository from none.
func (o Organisation) String() string {
	switch {
	case o.Found:
		return o.File
	case o.File == "":
		return "not looked for, as no forge could be asked"
	}
	return "none found at " + o.File + " (there is none, or this token cannot see that repository)"
}

// Run returns the policy that a pull request would meet: the default
// branch's, or with no repository or token to go by, that of the files here.
func Run(ctx context.Context, loader *load.Loader) (*Configuration, error) {
	repo, client, unreachable := loader.RepoForge(ctx)
	source := "the default branch of " + repo.Qualified()
	var rules load.RepoPolicy
	var err error
	switch {
	case unreachable == nil:
		if rules, err = loader.ReadPolicy(ctx, client, repo); rules.PolicyFiles != nil && loader.InCheckoutOf(ctx, repo) {
			loader.NoteLocalPolicyEdits(ctx, rules.PolicyFiles, source)
		}
	case loader.Repo != "" && !load.Unauthenticated(unreachable):
		return nil, unreachable
	default:
		source = "the files here"
		loader.Note(ctx, "reading the files here, not the default branch's: "+unreachable.Error())
		rules, err = loader.LoadPolicy(ctx, repo, pr.Partial(filesHere(ctx, loader, policy.Paths())), pr.Known(map[string][]byte{}))
	}
	if err != nil {
		return nil, err
	}
	config := &Configuration{
		Schema: 1, Source: source, Settings: rules.Policy.Settings(), Sources: rules.Sources, Policy: rules.Policy,
		Extends: append([]string{}, slices.Sorted(maps.Keys(rules.Sources.Shared))...),
		Locks:   append([]policy.Lock{}, rules.Policy.Locks()...),
		Notes:   append([]policy.Note{}, rules.Policy.Notes()...),
	}
	if unreachable == nil {
		config.Organisation = Organisation{File: policy.OrganisationRef(repo.Owner).String(), Found: rules.Sources.Organisation != nil}
	}
	return config, nil
}

// LockedKeys lists the keys and sections that are locked.
func (c *Configuration) LockedKeys() []string {
	var keys []string
	for _, lock := range c.Locks {
		keys = append(keys, lock.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// heading says which files were found, beside the repository's own.
func (c *Configuration) heading() []string {
	lines := []string{"The organisation's policy: " + c.Organisation.String()}
	if len(c.Extends) > 0 {
		lines = append(lines, "Shared files: "+strings.Join(c.Extends, ", "))
	}
	if len(c.Locks) > 0 {
		lines = append(lines, "Locked: "+strings.Join(c.LockedKeys(), ", "))
	}
	return lines
}

// origin says where a value came from, and who locks it.
func origin(setting policy.Setting) string {
	if setting.LockedBy == "" {
		return setting.From
	}
	return setting.From + "; locked by " + setting.LockedBy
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
	for _, line := range c.heading() {
		page.WriteString(term.Paint(render.Faint, "# "+render.Line(line)) + "\n")
	}
	for _, setting := range c.Settings {
		fmt.Fprintf(&page, "%s: %s  %s\n", render.Line(setting.Key), render.Block(literal(setting.Value)), term.Paint(render.Faint, "# "+render.Line(origin(setting))))
	}
	return page.String()
}

// Markdown returns the same as a table.
func (c *Configuration) Markdown() string {
	var rows [][]render.Cell
	for _, setting := range c.Settings {
		rows = append(rows, []render.Cell{{Text: setting.Key}, {Text: literal(setting.Value)}, {Text: origin(setting)}})
	}
	return render.MarkdownTable([]string{"Key", "Value", "From"}, rows) + "\n" + render.Markdown(strings.Join(c.heading(), ". ")) + ".\n"
}

func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A setting is a number, a truth, a text or a list of those.
	return strings.TrimSpace(text.String())
}
