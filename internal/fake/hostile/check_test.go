package hostile

import "testing"

// A check that let the table itself through would prove nothing elsewhere.
func TestTheChecksCatchTextThatWasNotDisarmed(t *testing.T) {
	catchers := map[string][]func(string) error{
		"terminal escapes":  {Log, Styled, Markdown, HTML},
		"forged lines":      {Plain, Markdown},
		"workflow commands": {Log, Markdown},
		"mentions":          {Markdown},
		"forged markers":    {Markdown},
		"HTML":              {Markdown, HTML},
		"Markdown":          {Markdown},
	}
	for _, each := range Texts() {
		for i, check := range catchers[each.Name] {
			if check(each.Text) == nil {
				t.Errorf("%s passed check %d", each.Name, i)
			}
		}
	}
}
