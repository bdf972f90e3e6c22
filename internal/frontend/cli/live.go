package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pullgate/internal/render"
)

// A liveView redraws a report in place on a terminal. Anywhere else it notes
// each change on stderr, so that stdout gets the final result alone.
type liveView struct {
	console *console
	enabled bool
	drawn   int
}

func (v *liveView) show(result report, status string) {
	terminal := v.console.terminal
	if !v.enabled || terminal.Width == 0 {
		v.console.say("watching: ", status)
		return
	}
	v.erase()
	// The cursor cannot go back over lines that wrapped or scrolled away.
	lines := strings.Split(result.Text(terminal), "\n")
	lines = append(lines[:min(len(lines), max(v.console.height-2, 1))], terminal.Paint(render.Faint, "Watching: "+render.Line(status)))
	for _, line := range lines {
		fmt.Fprintln(v.console.out, ansi.Truncate(line, terminal.Width, "…"))
	}
	v.drawn = len(lines)
}

func (v *liveView) erase() {
	v.console.clearProgress()
	if v.drawn > 0 {
		fmt.Fprint(v.console.out, "\r"+ansi.CursorUp(v.drawn)+ansi.EraseScreenBelow)
		v.drawn = 0
	}
}
