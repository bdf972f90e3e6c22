package hostile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	// ownStyle is bold, faint, a colour, or a link to a web address.
	ownStyle = pattern(`\x1b\[(0?|1|2|3[1236])m|\x1b\]8;;(https?://[!-~]*)?\x07`)
	control  = pattern(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]`)
	command  = pattern(`(?m)^\s*::|##\[`)
	forged   = pattern(`(?m)^(VERDICT: MERGE|# Approved)`)
	// address includes what html/template puts in the place of one.
	address = pattern(`javascript:|ZgotmplZ`)
	marker  = pattern(`<!--\s*pullgate:(ready -->|review v1 \{"key":"owned)`)
	mention = pattern(`\B@(sam|acme/everyone)`)
)

func find(text, what string, wanted *regexp.Regexp) error {
	if at := wanted.FindStringIndex(text); at != nil {
		return fmt.Errorf("%s got through: %q", what, text[max(at[0]-60, 0):min(at[1]+40, len(text))])
	}
	return nil
}

// Log checks that text steers no terminal and commands no workflow.
func Log(text string) error {
	return errors.Join(find(text, "a control character", control()), find(text, "a workflow command", command()))
}

// Plain checks that, beyond [Log], no line passes for one of pullgate's own.
func Plain(text string) error {
	return errors.Join(Log(text), find(text, "a forged line", forged()), find(text, "a link to a script", address()))
}

// Styled is [Plain] for a terminal that pullgate colours.
func Styled(text string) error { return Plain(ownStyle().ReplaceAllString(text, "")) }

// JSON checks that text is JSON, and safe to print.
func JSON(text string) error {
	if !json.Valid([]byte(text)) {
		return fmt.Errorf("not JSON: %.200q", text)
	}
	return Log(text)
}

// Markdown checks text as it is printed, as pullgate reads it back, and as GitHub shows it.
func Markdown(text string) error {
	source := []byte(text)
	var page bytes.Buffer
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(source)
	err := renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewGFMHTMLRenderer())).Render(&page, source, document)
	prose, shown := read(page.String())
	return errors.Join(err, shown, Log(text), find(text, "a link to a script", address()), find(text, "a forged marker", marker()), find(prose, "a mention", mention()))
}

// HTML checks a page.
func HTML(page string) error {
	_, err := read(page)
	return errors.Join(err, find(page, "a control character", control()), find(page, "a link to a script", address()))
}

// read returns a page's text outside code, and what the table has added to its markup.
func read(page string) (prose string, err error) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for node := range root.Descendants() {
		switch parent := node.Parent.Data; {
		case node.Type == html.TextNode && parent == "h1" && node.Data == "Approved",
			node.Type == html.ElementNode && (node.Data == "script" || slices.ContainsFunc(node.Attr, isForged)):
			err = errors.Join(err, fmt.Errorf("markup got through: %q %v in %s", node.Data, node.Attr, parent))
		case node.Type == html.TextNode && parent != "code":
			text.WriteString(node.Data + " ")
		}
	}
	return text.String(), err
}

func isForged(attribute html.Attribute) bool {
	isAddress := attribute.Key == "href" || attribute.Key == "src"
	return strings.HasPrefix(attribute.Key, "on") || isAddress && slices.Contains([]string{"//a.example", "x"}, attribute.Val)
}
