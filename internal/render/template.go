package render

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
)

// maxMessageBytes stops a template that loops; no message needs to be this long.
const maxMessageBytes = 1 << 20

// Fill fills in a message's template. The data's text must already be safe for Markdown.
func Fill(name, text string, data any) (string, error) {
	parsed, err := template.New(name).Parse(text)
	var message boundedBuilder
	if err == nil {
		err = parsed.Execute(&message, data)
	}
	if err != nil {
		return "", fmt.Errorf("the message %s cannot be filled in: %w", name, err)
	}
	return strings.TrimSpace(message.String()), nil
}

type boundedBuilder struct{ strings.Builder }

func (b *boundedBuilder) Write(data []byte) (int, error) {
	if b.Len()+len(data) > maxMessageBytes {
		return 0, errors.New("it grows past 1 MiB")
	}
	return b.Builder.Write(data)
}
