package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"pullgate/internal/render"
)

func (c *console) canAsk() bool { return c.answers != nil }

// ask puts a question until the answer is the start of one of the choices, and
// returns that choice. The last is the cautious one, which Enter and the end of
// input give.
func (c *console) ask(ctx context.Context, question string, choices ...string) (string, error) {
	c.clearProgress()
	cautious := choices[len(choices)-1]
	var offered []string
	for _, choice := range choices {
		offered = append(offered, "["+choice[:1]+"]"+choice[1:])
	}
	for {
		fmt.Fprint(c.err, c.terminal.Hang("? ", c.terminal.Paint(render.Bold, render.Line(question)))+"  "+strings.Join(offered, ", ")+" (Enter: "+cautious+") > ")
		typed := make(chan string, 1)
		go func() {
			line, _ := c.answers.ReadString('\n') // What was typed before an error still counts.
			typed <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case answer := <-typed:
			for _, choice := range choices {
				if strings.HasPrefix(choice, cmp.Or(answer, cautious)) {
					return choice, nil
				}
			}
		}
	}
}

// edit opens a text in the user's editor, and returns it as it was saved.
func edit(ctx context.Context, text string) (edited string, err error) {
	file, err := os.CreateTemp("", "pullgate-*.md")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
	_, err = file.WriteString(text + "\n")
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	// As with git, the setting is a shell command, such as "code --wait".
	editor := cmp.Or(os.Getenv("GH_EDITOR"), os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	command := exec.CommandContext(ctx, "sh", "-c", editor+` "$1"`, "sh", file.Name())
	if _, err := exec.LookPath("sh"); err != nil {
		command = exec.CommandContext(ctx, cmp.Or(os.Getenv("EDITOR"), "notepad"), file.Name())
	}
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("the editor %s failed: %w", editor, err)
	}
	edited, err = readText(file.Name(), maxConfigBytes)
	return strings.TrimSpace(edited), err
}

// show puts text that is already safe beside the questions.
func (c *console) show(text string) {
	c.clearProgress()
	fmt.Fprint(c.err, text)
}
