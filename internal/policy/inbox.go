package policy

import (
	"strconv"
	"strings"
	"time"
)

// Inbox configures `pullgate inbox`, and the dashboard's list for one person.
type Inbox struct {
	// PriorityLabels put a pull request ahead of those that have waited longer. An
	// earlier label outranks a later one. Letter case, spaces and punctuation are ignored.
	PriorityLabels []string `yaml:"priority_labels"`
}

// Nudge configures reminders, which the server and the scheduled Action post.
type Nudge struct {
	// After is how long an author or a reviewer may be waited on before a comment
	// reminds them, such as 36h, 3d or 2w. Each wait gets one reminder. It is off by default.
	After Period `yaml:"after" format:"period"`
}

// A Period is a length of time as people write it: 90m, 36h, 3d, 2w, or off.
type Period string

// Duration returns the period's length, or zero if it is off.
func (p Period) Duration() time.Duration {
	length, _ := parsePeriod(string(p)) // It was checked when the policy was loaded.
	return length
}

func parsePeriod(text string) (length time.Duration, ok bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if on, isSwitch := parseBool(text); isSwitch || text == "" {
		return 0, !on
	}
	for suffix, days := range map[string]float64{"d": 1, "day": 1, "days": 1, "w": 7, "week": 7, "weeks": 7} {
		if digits, found := strings.CutSuffix(text, suffix); found {
			count, err := strconv.ParseFloat(digits, 64)
			if err != nil {
				return 0, false
			}
			text = strconv.FormatFloat(count*days*24, 'f', -1, 64) + "h"
		}
	}
	length, err := time.ParseDuration(text)
	return length, err == nil && length >= 0
}
