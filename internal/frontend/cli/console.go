package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/cli/go-gh/v2/pkg/term"

	"pullgate/internal/render"
)

// A console is the process's output. It keeps notes and the progress line from
// running into each other.
type console struct {
	out, err io.Writer
	// terminal describes stdout; errIsTerminal, stderr.
	terminal      render.Terminal
	height        int
	errIsTerminal bool
	// answers is the keyboard; nil where nobody can be asked.
	answers *bufio.Reader

	mutex         sync.Mutex
	progressShown bool
	lastProgress  time.Time
}

func newConsole() *console {
	env := term.FromEnv()
	c := &console{out: env.Out(), err: env.ErrOut(), errIsTerminal: term.IsTerminal(os.Stderr), lastProgress: time.Now()}
	if c.errIsTerminal && term.IsTerminal(os.Stdin) {
		c.answers = bufio.NewReader(os.Stdin)
	}
	c.terminal.Color = env.IsColorEnabled()
	if env.IsTerminalOutput() {
		c.terminal.Width, c.height = 80, 24
		if width, height, err := env.Size(); err == nil && width > 0 && height > 0 {
			c.terminal.Width, c.height = width, height
		}
	}
	return c
}

// print writes a result.
func (c *console) print(text string) error {
	c.clearProgress()
	if _, err := io.WriteString(c.out, text); err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return nil
}

// say writes a note or an error, which may quote other people's text.
func (c *console) say(prefix, text string) {
	c.clearProgress()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	fmt.Fprintln(c.err, prefix+strings.TrimSpace(render.Block(text)))
}

// progress redraws one line on a terminal. A log gets a line every few seconds.
func (c *console) progress(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.errIsTerminal {
		fmt.Fprint(c.err, "\r"+ansi.EraseEntireLine+render.Clip(text, max(c.terminal.Width, 60)-1))
		c.progressShown = true
	} else if time.Since(c.lastProgress) > 3*time.Second {
		fmt.Fprintln(c.err, render.Line(text))
		c.lastProgress = time.Now()
	}
}

func (c *console) clearProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.progressShown {
		fmt.Fprint(c.err, "\r"+ansi.EraseEntireLine)
		c.progressShown = false
	}
}

// A noteHandler shows a job's log messages as plain notes.
type noteHandler struct {
	console *console
	verbose bool
}

func (h noteHandler) Enabled(_ context.Context, level slog.Level) bool {
	return h.verbose || level >= slog.LevelInfo
}

func (h noteHandler) Handle(_ context.Context, record slog.Record) error {
	if record.Level < slog.LevelInfo {
		h.console.say("* ", record.Message)
	} else {
		h.console.say("note: ", record.Message)
	}
	return nil
}

func (h noteHandler) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h noteHandler) WithGroup(string) slog.Handler      { return h }
