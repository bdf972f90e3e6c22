package report

import (
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/render"
)

// Inline returns the comment on a finding's lines. Only an anchor that is
// exactly those lines gets the replacement, since GitHub replaces all of it.
func (w Writer) Inline(each finding.Finding, exact bool) string {
	opening := "**" + w.name(each.Severity) + "** — "
	if w.config.Severities.Tagged {
		opening = "**[" + w.name(each.Severity) + "]** "
	}
	text := opening + prose(each.Claim) + w.details("\n\n", each)
	if exact {
		text = paragraphs(text, w.replacement(each))
	}
	return paragraphs(text, "<sub>"+w.translate(phraseReply)+" "+render.Code("/pullgate dismiss "+each.ID+" REASON")+"</sub>")
}

// replacement returns a block that can be committed with a click or, where the forge has
// no such thing, copied. It returns nothing if the code would not arrive exactly as it was meant.
func (w Writer) replacement(each finding.Finding) string {
	const maxBytes = 16000
	if each.Replacement == nil || strings.Contains(*each.Replacement, finding.Masked) {
		return ""
	}
	kind, label := "suggestion", ""
	if !w.forge.Conventions().Suggestions {
		lines := strconv.Itoa(each.Line)
		if each.EndLine > each.Line {
			lines += "–" + strconv.Itoa(each.EndLine)
		}
		kind, label = "", "**"+w.translate("Replacement")+"** (L"+lines+"):"
	}
	if block, exact := render.Fence(kind, *each.Replacement); exact && len(block) <= maxBytes {
		return paragraphs(label, block)
	}
	return ""
}

// Item returns a finding in full, as an item of a list.
func (w Writer) Item(each finding.Finding) string {
	text := w.place(each, true) + prose(each.Claim)
	if each.Earlier {
		text += " " + w.raised(each)
	}
	return text + w.details("\n  - ", each)
}

// findings lists those of one severity. The ones shown here always appear, and pointers while there is room.
func (w Writer) findings(all []finding.Finding, severity finding.Severity, places map[string]Placement) string {
	var items []string
	room, left := maxPointerBytes, map[Placement]int{}
	for _, each := range withSeverity(all, severity) {
		switch place := places[each.ID]; {
		case place == Here:
			items = append(items, w.Item(each))
		case place == Below || place == Omitted || room <= 0:
			left[place]++
		default:
			pointer := w.pointer(each, place)
			items, room = append(items, pointer), room-len(pointer)
		}
	}
	for place, phrase := range []string{OnItsLine: "commented inline", Below: "continued below", Before: "already raised", Elsewhere: "already raised", Omitted: noteOmitted} {
		if count := left[Placement(place)]; count > 0 {
			items = append(items, "- "+w.more(count)+" "+w.aside(phrase))
		}
	}
	return strings.Join(items, "\n")
}

func (w Writer) pointer(each finding.Finding, place Placement) string {
	switch place {
	case OnItsLine:
		return w.place(each, true) + line(each.Claim) + " " + w.aside("commented inline")
	case Elsewhere:
		return w.place(each, false) + line(each.Claim) + " " + w.raised(each)
	}
	return w.place(each, true) + w.raised(each)
}

// place starts a finding's item. One that is in another bot's thread is settled there, and shows no id.
func (w Writer) place(each finding.Finding, ours bool) string {
	text := "- **" + render.Markdown(render.Shorten(Location(each), maxLineBytes)) + "**"
	if each.Removed {
		text += " " + w.aside("removed line")
	}
	if ours {
		text += " " + render.Code(each.ID)
	}
	return text + " — "
}

func (w Writer) raised(each finding.Finding) string {
	return "_(" + render.Link(render.Shorten(words(w.result).translate("already raised"), maxLineBytes), each.URL) + ")_"
}

func (w Writer) details(lead string, each finding.Finding) string {
	return w.labelled(lead, "Failure", each.Failure) + w.labelled(lead, "Fix", each.Fix) + w.labelled(lead, "Unconfirmed", each.Unsettled)
}

func (w Writer) labelled(lead, phrase, text string) string {
	if text == "" {
		return ""
	}
	return lead + "**" + w.translate(phrase) + ":** " + prose(text)
}

// withSeverity returns the findings of a severity. An unknown one counts as high, so that none goes unlisted.
func withSeverity(all []finding.Finding, severity finding.Severity) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(all), func(each finding.Finding) bool {
		known := slices.Contains(severities(), each.Severity)
		return each.Severity != severity && (known || severity != finding.High)
	})
}
