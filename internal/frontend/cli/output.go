package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/spf13/cobra"

	"pullgate/internal/render"
)

// outputFlags choose how a result is printed.
type outputFlags struct {
	json   bool
	jq     string
	format choice
}

func (f *outputFlags) register(command *cobra.Command, moreFormats ...string) {
	command.Flags().BoolVar(&f.json, "json", false, "print JSON")
	command.Flags().StringVarP(&f.jq, "jq", "q", "", "filter the JSON with a jq `expression`")
	f.format.register(command, "format", "the output format", append([]string{"text", "markdown", "json"}, moreFormats...)...)
}

// check finds a mistake in the flags before any work is done.
func (f *outputFlags) check() error {
	if f.isJSON() && f.format.value != "" && f.format.value != "json" {
		return errors.New("--format cannot be combined with --json or --jq")
	}
	if f.jq != "" {
		// With no input to run on, only a malformed expression fails.
		if err := jq.Evaluate(strings.NewReader("null"), &strings.Builder{}, "empty | ("+f.jq+"\n)"); err != nil {
			return fmt.Errorf("--jq: %q is not a valid expression", f.jq)
		}
	}
	return nil
}

func (f *outputFlags) isJSON() bool { return f.json || f.jq != "" || f.format.value == "json" }

// A report is a result that can be shown to a person.
type report interface {
	Text(render.Terminal) string
	Markdown() string
}

func (f *outputFlags) print(console *console, result report) error {
	switch {
	case f.isJSON():
		return f.printJSON(console, result)
	case f.format.value == "markdown":
		return console.print(result.Markdown())
	}
	return console.print(result.Text(console.terminal))
}

func (f *outputFlags) printJSON(console *console, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	if f.jq == "" {
		return console.print(render.JSON(encoded.String()))
	}
	var filtered strings.Builder
	if err := jq.Evaluate(strings.NewReader(encoded.String()), &filtered, f.jq); err != nil {
		return fmt.Errorf("--jq: %w", err)
	}
	return console.print(render.Block(filtered.String()))
}
