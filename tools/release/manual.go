package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// writeManual writes a page for the command, and one for each below it.
func writeManual(folder string, command *cobra.Command, date time.Time) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, manPage(command, date))
	err = errors.Join(err, packer.Close(), write(filepath.Join(folder, pageName(command)+".1.gz"), packed.Bytes()))
	for _, child := range listed(command) {
		err = errors.Join(err, writeManual(folder, child, date))
	}
	return err
}

// manPage is a command's help, in roff. Cobra's own generator reads help as
// Markdown, which breaks its tables and drops the names of the flags' values.
func manPage(command *cobra.Command, date time.Time) string {
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	name, program := pageName(command), command.Root().Name()

	var page strings.Builder
	// Flags and paths must not be hyphenated, nor the lines around them stretched.
	fmt.Fprintf(&page, ".TH %s 1 %s %s\n.nh\n.ad l\n", strings.ToUpper(name), date.UTC().Format(time.DateOnly), program)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", escape(name), escape(command.Short))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n%s\n", escape(synopsis(command)))
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", paragraphs(cmp.Or(command.Long, command.Short)))
	if children := listed(command); len(children) > 0 {
		page.WriteString(".SH COMMANDS\n")
		for _, child := range children {
			fmt.Fprintf(&page, ".TP\n.BR %s (1)\n%s\n", escape(pageName(child)), escape(child.Short))
		}
	}
	page.WriteString(".SH OPTIONS\n")
	command.Flags().VisitAll(func(flag *pflag.Flag) { page.WriteString(option(flag)) })
	if command.HasExample() {
		fmt.Fprintf(&page, ".SH EXAMPLES\n%s\n", paragraphs(command.Example))
	}
	if command.HasParent() {
		fmt.Fprintf(&page, ".SH SEE ALSO\n.BR %s (1)\n", escape(pageName(command.Parent())))
	}
	return page.String()
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// listed returns the subcommands that --help shows.
func listed(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(child *cobra.Command) bool { return !child.IsAvailableCommand() })
}

func synopsis(command *cobra.Command) string {
	if !command.Runnable() {
		return command.CommandPath() + " COMMAND [flags]"
	}
	return command.UseLine()
}

// paragraphs lets prose flow, and keeps the layout of a paragraph with an indented line.
func paragraphs(text string) string {
	blocks := strings.Split(strings.Trim(text, "\n"), "\n\n")
	for i, block := range blocks {
		blocks[i] = escape(block)
		if lines := "\n" + block; strings.Contains(lines, "\n ") || strings.Contains(lines, "\n\t") {
			blocks[i] = ".nf\n" + blocks[i] + "\n.fi"
		}
	}
	return strings.Join(blocks, "\n.PP\n")
}

func option(flag *pflag.Flag) string {
	if flag.Hidden {
		return ""
	}
	value, usage := pflag.UnquoteUsage(flag)
	term := `\fB` + escape("--"+flag.Name) + `\fR`
	if flag.Shorthand != "" {
		term = `\fB` + escape("-"+flag.Shorthand) + `\fR, ` + term
	}
	switch {
	case value != "" && flag.NoOptDefVal != "":
		term += `[=\fI` + escape(value) + `\fR]`
	case value != "":
		term += ` \fI` + escape(value) + `\fR`
	}
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	return ".TP\n" + term + "\n" + escape(usage) + "\n"
}

// escape keeps roff from reading a line as a request, and from setting dashes
// and quotes in forms that a shell would not take when they are pasted.
func escape(text string) string {
	escaper := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.")
	return escaper.Replace("\n" + text)[1:]
}
