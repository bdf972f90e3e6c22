package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"pullgate/internal/render"
)

func (c *console) canAsk() bool { return c.answers != nil }

// ask puts a question until the answer is the start of one of the choices, and
// returns that choice. The last is the cautious one, which Enter and the end of
// input give.
func (c *console) ask(ctx context.Context, question string, choices ...string) (string, error) {
	cautious := choices[len(choices)-1]
	var offered []string
	for _, choice := range choices {
		offered = append(offered, "["+choice[:1]+"]"+choice[1:])
	}
	for {
		answer, err := c.readLine(ctx, question, strings.Join(offered, ", ")+" (Enter: "+cautious+")")
		if err != nil {
			return "", err
		}
		for _, choice := range choices {
			if strings.HasPrefix(choice, cmp.Or(strings.ToLower(answer), cautious)) {
				return choice, nil
			}
		}
		// A question invites a yes or a no, whatever is on offer.
		switch answer = strings.ToLower(answer); {
		case (answer == "y" || answer == "yes") && choices[0] == "apply":
			return choices[0], nil
		case answer == "n" || answer == "no":
			return cautious, nil
		}
		c.tell("  ", "Type one of the letters in brackets. Ctrl-C quits.")
	}
}

// confirm puts a question to which the answer is yes or no. Enter gives no.
func (c *console) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := c.ask(ctx, question, "yes", "no")
	return answer == "yes", err
}

// readLine puts a question and returns what is typed, which is "" at the end of input.
func (c *console) readLine(ctx context.Context, question, hint string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	c.show(c.terminal.Hang("? ", c.terminal.Paint(render.Bold, render.Line(question))) + "  " + hint + " > ")
	return interruptibly(func() (string, error) {
		line, _ := c.answers.ReadString('\n') // What was typed before an error still counts.
		return strings.TrimSpace(line), nil
	})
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

// pick asks for one of some names, by its number, or for another. None is preselected.
func (c *console) pick(ctx context.Context, question string, names []string) (string, error) {
	for i, name := range names {
		c.say(fmt.Sprintf("  %d. ", i+1), name)
	}
	answer, err := c.readLine(ctx, question, "a number or a name")
	if number, _ := strconv.Atoi(answer); number >= 1 && number <= len(names) {
		return names[number-1], nil
	}
	if answer == "" {
		return "", cmp.Or(err, errors.New("no base was chosen: name one with --base"))
	}
	return answer, nil
}
