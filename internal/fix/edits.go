package fix

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/llm"
	"pullgate/internal/render"
	"pullgate/internal/rules/filekind"
)

//go:embed prompts/answer.json
var answerSchema []byte

// These bound what a model is shown.
const (
	maxWholeFile   = 60_000
	linesAround    = 120
	maxTestsOfFile = 2
)

type answer struct {
	Edits    []edit
	Declined []struct{ ID, Reason string }
}

type edit struct{ Path, Old, New string }

// ByModel returns a repairer that asks a model for exact edits, and makes them.
func ByModel(model llm.Model, workspace Workspace) Repairer {
	return func(ctx context.Context, task Task) (map[string]string, error) {
		files, err := task.files(ctx)
		if err != nil {
			return nil, err
		}
		prompt, err := task.prompt(false, files)
		if err != nil {
			return nil, err
		}
		response, err := model.Complete(ctx, llm.Request{
			Messages: []llm.Message{{Role: llm.User, Text: prompt}}, Schema: answerSchema, Effort: llm.Medium,
			Accept: func(response llm.Response) bool {
				return llm.Decode(response.Message.Text, "edits", new(answer)) == nil
			},
		})
		if err != nil {
			return nil, err
		} else if response.Stop != llm.Done {
			return nil, fmt.Errorf("the model's reply %s", response.Stop)
		}
		var proposed answer
		if err := llm.Decode(response.Message.Text, "edits", &proposed); err != nil {
			return nil, fmt.Errorf("the model's reply cannot be used: %w", err)
		}
		declined := map[string]string{}
		for _, each := range proposed.Declined {
			declined[each.ID] = render.Clip(each.Reason, 500)
		}
		return declined, editor{task, workspace}.apply(ctx, proposed.Edits)
	}
}

// files returns the files that the findings name, and some of their tests.
func (t Task) files(ctx context.Context) ([]shownFile, error) {
	all, err := t.code.Paths(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, found := range t.Findings {
		tests := slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !namedFor(path, found.Path) || !filekind.IsTest(path) })
		slices.SortStableFunc(tests, func(a, b string) int { return sharedPrefix(b, found.Path) - sharedPrefix(a, found.Path) })
		paths = slices.Concat(paths, []string{found.Path}, tests[:min(len(tests), maxTestsOfFile)])
	}
	var files []shownFile
	for i, path := range paths {
		if slices.Index(paths, path) < i {
			continue
		}
		text, err := t.code.Read(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		files = append(files, show(path, strings.ReplaceAll(text, "\r\n", "\n"), t.Findings))
	}
	return files, nil
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// show gives a long file's start, for its imports, and the lines around its findings.
func show(path, text string, findings []finding.Finding) shownFile {
	if len(text) <= maxWholeFile {
		return shownFile{Path: path, Text: text}
	}
	var part strings.Builder
	shown := true
	for i, line := range strings.SplitAfter(text, "\n") {
		near := i < linesAround || slices.ContainsFunc(findings, func(found finding.Finding) bool {
			return found.Path == path && i >= found.Line-linesAround && i <= found.LastLine()+linesAround
		})
		if near {
			part.WriteString(line[:min(len(line), 2000)])
		} else if shown {
			part.WriteString("[…]\n")
		}
		shown = near
	}
	return shownFile{Path: path, Text: part.String(), Partial: true}
}

// An editor applies edits that were written against masked files to the real ones.
type editor struct {
	task      Task
	workspace Workspace
}

// A draft is a file being edited, as it is and as the model saw it, line for line.
type draft struct{ actual, seen string }

func (e editor) apply(ctx context.Context, edits []edit) error {
	drafts := map[string]*draft{}
	for _, each := range edits {
		if why := protected(each.Path); why != "" {
			return errors.New(why)
		} else if !fs.ValidPath(each.Path) {
			return fmt.Errorf("%s is not a path from the repository's root", each.Path)
		}
		if drafts[each.Path] == nil {
			opened, err := e.open(ctx, each.Path)
			if err != nil {
				return err
			}
			drafts[each.Path] = opened
		}
		if err := drafts[each.Path].replace(each); err != nil {
			return fmt.Errorf("an edit of %s does not apply: %w", each.Path, err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(drafts)) {
		if err := e.workspace.Write(path, drafts[path].actual); err != nil {
			return err
		}
	}
	return nil
}

func (e editor) open(ctx context.Context, path string) (*draft, error) {
	seen, err := e.task.code.Read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return &draft{}, nil
	} else if err != nil {
		return nil, err
	}
	text, err := e.workspace.Read(ctx, e.task.tree, path)
	if strings.ContainsRune(text, 0) || strings.Count(text, "\n") != strings.Count(seen, "\n") {
		return nil, fmt.Errorf("%s is not plain text", path)
	}
	return &draft{actual: text, seen: seen}, err
}

// replace swaps whole lines in both forms, so that a secret on any other line stays as it is.
func (d *draft) replace(change edit) error {
	if strings.Contains(d.seen, "\r\n") && !strings.Contains(change.Old+change.New, "\r") {
		change.Old, change.New = strings.ReplaceAll(change.Old, "\n", "\r\n"), strings.ReplaceAll(change.New, "\n", "\r\n")
	}
	at := len(d.seen)
	if change.Old != "" {
		if count := strings.Count(d.seen, change.Old); count != 1 {
			return fmt.Errorf("its old text occurs %d times, not once: %s", count, render.Clip(change.Old, 80))
		}
		at = strings.Index(d.seen, change.Old)
	} else if d.seen != "" && !strings.HasSuffix(d.seen, "\n") && !strings.HasPrefix(strings.TrimPrefix(change.New, "\r"), "\n") {
		change.New = "\n" + change.New
	}
	actual, seen := strings.Split(d.actual, "\n"), strings.Split(d.seen, "\n")
	first := strings.Count(d.seen[:at], "\n")
	end := first + strings.Count(change.Old, "\n") + 1
	d.seen = d.seen[:at] + change.New + d.seen[at+len(change.Old):]
	edited := strings.Split(d.seen, "\n")[first : first+strings.Count(change.New, "\n")+1]
	for i, line := range edited {
		if !strings.Contains(line, finding.Masked) {
			continue
		}
		kept := slices.Index(seen[first:end], line)
		if kept < 0 {
			return errors.New("it would write the mask in place of a secret; take the secret out, or leave its line alone")
		}
		edited[i] = actual[first+kept]
	}
	d.actual = strings.Join(slices.Concat(actual[:first], edited, actual[end:]), "\n")
	return nil
}
