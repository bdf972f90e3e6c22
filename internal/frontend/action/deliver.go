package action

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"pullgate/internal/forge/forges"
	"pullgate/internal/render"
)

const (
	// GitHub drops a summary of more than 1 MiB, whole.
	maxSummaryBytes = 1_000_000
	// A job's outputs may take 1 MB, counted in UTF-16.
	maxJSONBytes = 490_000

	cutNote  = "_This summary is cut short to fit the runner's limit. The log has all of it._\n\n"
	tooLarge = `{"schema":1,"error":"the results are too large for a step's output"}`
)

// deliver writes to each place, even if another fails.
func (r *report) deliver(out io.Writer) error {
	results, jsonErr := r.json()
	_, logErr := io.WriteString(out, r.logText())
	return errors.Join(jsonErr, logErr,
		appendTo(forges.ActionsVariable("STEP_SUMMARY"), r.summary()),
		appendTo(forges.ActionsVariable("OUTPUT"), output("verdict", r.verdict())+output("json", results)))
}

// logText holds no workflow command but our annotations.
func (r *report) logText() string {
	var text strings.Builder
	for _, entry := range r.log {
		text.WriteString(strings.TrimRight(render.Block(entry), "\n") + "\n")
	}
	return text.String() + commands(r.annotations)
}

// summary starts with what went wrong, and then the verdict, which was reached last.
func (r *report) summary() string {
	var parts []string
	for _, err := range r.failures {
		parts = append(parts, "**Error:** "+render.Prose(err.Error()))
	}
	for _, note := range r.notes {
		parts = append(parts, render.Prose(note))
	}
	for _, each := range slices.Backward(r.jobs) {
		parts = append(parts, each.pages...)
	}
	var page strings.Builder
	for _, part := range parts {
		page.WriteString(strings.TrimSpace(part) + "\n\n")
	}
	if page.Len() <= maxSummaryBytes {
		return page.String()
	}
	// The note goes first, as the cut may fall inside a code block.
	kept := page.String()[:maxSummaryBytes-len(cutNote)]
	return cutNote + kept[:strings.LastIndexByte(kept, '\n')+1]
}

// json is what one job's command prints with --json, or for several jobs an
// object of those by name. It is null without a result.
func (r *report) json() (string, error) {
	byJob := map[string]any{}
	for _, each := range r.jobs {
		if each.several {
			byJob[each.job] = each.values
		} else if len(each.values) > 0 {
			byJob[each.job] = each.values[0]
		}
	}
	var value any = byJob
	if len(r.named) == 0 {
		value = nil
	} else if len(r.named) == 1 {
		value = byJob[r.named[0]]
	}
	encoded, err := json.Marshal(value)
	if safe := render.JSON(string(encoded)); len(safe) <= maxJSONBytes {
		return safe, err
	}
	return tooLarge, nil
}

// output ends a value with a delimiter that is drawn after the value is known.
func output(name, value string) string {
	delimiter := "pullgate_" + rand.Text()
	return fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, delimiter, value)
}

// appendTo adds to the file that a variable names, if it names one.
func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	return nil
}
