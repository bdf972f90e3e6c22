package action

import (
	"fmt"
	"strings"

	"pullgate/internal/render"
)

// GitHub's limits. The runner cuts a message at 4,096 characters.
const (
	maxAnnotationsOfLevel = 10
	maxMessageBytes       = 4000
	maxTitleBytes         = 250
)

// A level is an annotation's workflow command.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
)

// An annotation is a message on the run's page and, with a path, on the code.
type annotation struct {
	level level
	// The log shows the message without the title, so it must stand alone.
	title, message string
	path           string
	line, endLine  int
	// urgent ones are about the step itself, and no finding crowds them out.
	urgent bool
}

// command returns one line, whatever the texts hold.
func (a annotation) command() string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var place string
	if a.path != "" {
		place = "file=" + property.Replace(render.Block(a.path)) + ","
		if a.line > 0 {
			place += fmt.Sprintf("line=%d,endLine=%d,", a.line, a.endLine)
		}
	}
	title, message := render.Shorten(render.Line(a.title), maxTitleBytes), render.Shorten(render.Block(a.message), maxMessageBytes)
	return fmt.Sprintf("::%s %stitle=%s::%s\n", a.level, place, property.Replace(title), data.Replace(message))
}

// commands keeps to GitHub's limit, and says how many it left out.
func commands(annotations []annotation) string {
	var text strings.Builder
	shown, leftOut := map[level]int{}, 0
	for _, urgent := range []bool{true, false} {
		for _, each := range annotations {
			switch {
			case each.urgent != urgent:
			case shown[each.level] == maxAnnotationsOfLevel:
				leftOut++
			default:
				shown[each.level]++
				text.WriteString(each.command())
			}
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(&text, "::notice title=pullgate::The job summary has %d more than can be shown here.\n", leftOut)
	}
	return text.String()
}
