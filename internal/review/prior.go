package review

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"pullgate/internal/finding"
	"pullgate/internal/review/brief"
)

// Dismissed is the reason for dropping a finding that repeats a dismissed one.
const Dismissed = "a maintainer dismissed it"

// relocatePrior finds the earlier findings' code in this change. An open one whose
// code is known to be gone is fixed; one whose code cannot be read stays.
func (r *run) relocatePrior(ctx context.Context) {
	for _, earlier := range r.Prior.Open {
		moved, gone := r.relocate(ctx, earlier)
		switch {
		case r.skipped[moved.Path] && !r.outranksSkip(moved):
			r.result.Dropped = append(r.result.Dropped, moved.Drop(errIgnoredPath.Error()))
		case gone:
			r.result.Fixed = append(r.result.Fixed, moved)
		default:
			r.open = append(r.open, moved)
		}
	}
	for _, earlier := range r.Prior.Dismissed {
		moved, gone := r.relocate(ctx, earlier.Finding)
		if r.dismissed = append(r.dismissed, moved); !gone {
			r.result.Dismissed = append(r.result.Dismissed, finding.Dismissed{Finding: moved, Dismissal: earlier.Dismissal})
		}
	}
}

// outranksSkip reports whether a finding counts even though its file is not reviewed.
func (r *run) outranksSkip(found finding.Finding) bool {
	return found.Source == finding.Secrets && r.reportsSecretsIn(found.Path) || found.Rule != "" && r.isScanned(found.Path)
}

func (r *run) relocate(ctx context.Context, earlier finding.Finding) (moved finding.Finding, gone bool) {
	r.maskAll(&earlier.Quote, &earlier.Claim, &earlier.Failure, &earlier.Fix)
	earlier.Earlier = true
	if earlier.Quote == "" || r.isUnread(earlier.Path) {
		return earlier, false
	}
	moved, found, err := r.locator.Relocate(ctx, earlier)
	if err != nil || !found {
		return earlier, err == nil
	}
	return moved, false
}

func (r *run) isUnread(path string) bool { return r.unread[path] }

// markUnread lists a file as unread, once. A split file is unread if any part of it is.
func (r *run) markUnread(file brief.Omission) {
	if !r.unread[file.Path] {
		r.result.Unread, r.unread[file.Path] = append(r.result.Unread, Omission(file)), true
	}
}

// reopenUnread reopens a model's finding whose code is gone if its file was not read this
// time. The code may only have been reworded. The analysers always run, so their findings stay
// fixed.
func (r *run) reopenUnread() {
	var fixed []finding.Finding
	for _, earlier := range r.result.Fixed {
		if (earlier.Source == modelSource || earlier.Source == agentSource) && r.isUnread(earlier.Path) {
			r.open = append(r.open, earlier)
		} else {
			fixed = append(fixed, earlier)
		}
	}
	r.result.Fixed = fixed
}

// mayBeFixed returns the open findings that what is new could have put right:
// those in a file that changed, and those whose repair lies in another file.
func (r *run) mayBeFixed() []finding.Finding {
	if len(r.pending) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.open), func(earlier finding.Finding) bool {
		_, unchanged := r.unchanged[earlier.Path]
		return fromCriterionOrLinter(earlier) || unchanged && earlier.Lens != finding.Tests && earlier.Lens != finding.Docs
	})
}

// fromCriterionOrLinter reports whether only a finding's own source can clear it.
func fromCriterionOrLinter(found finding.Finding) bool {
	return found.Source == criteriaSource || found.Rule != ""
}

// mergeWithPrior fills the result's findings. A repeat of an open finding keeps the earlier
// one, and a repeat of a dismissed finding is dropped. The ids in fixed are those of the
// open findings that were judged to be gone.
func (r *run) mergeWithPrior(found []finding.Finding, fixed []string) {
	result := r.result
	open, dismissed := finding.NewIndex(r.open), finding.NewIndex(r.dismissed)
	gone := map[string]bool{}
	for _, id := range fixed {
		gone[id] = true
	}
	var fresh []finding.Finding
	for _, each := range found {
		if at := open.Find(each, isRepeat); at >= 0 {
			delete(gone, r.open[at].ID)
			if each.Severity == finding.Critical || !r.open[at].Severity.Blocking() {
				r.open[at].Severity = each.Severity
			}
		} else if at := dismissed.Find(each, isRepeat); at < 0 {
			fresh = append(fresh, each)
		} else if r.Prior.Dismissed[at].Dismissal.OnlyMinor && each.Severity.Blocking() {
			r.reopen(r.dismissed[at], each.Severity)
		} else {
			result.Dropped = append(result.Dropped, each.Drop(Dismissed))
		}
	}
	r.linkToExisting(fresh)
	for _, earlier := range r.open {
		if gone[earlier.ID] && !r.isUnread(earlier.Path) {
			result.Fixed = append(result.Fixed, earlier)
		} else {
			result.Findings = append(result.Findings, earlier)
		}
	}
	result.Findings = append(result.Findings, fresh...)
	finding.Sort(result.Findings)
}

// reopen brings back a finding that was dismissed as minor, and has turned out to block.
func (r *run) reopen(earlier finding.Finding, severity finding.Severity) {
	r.result.Dismissed = slices.DeleteFunc(r.result.Dismissed, func(each finding.Dismissed) bool { return each.ID == earlier.ID })
	if !slices.ContainsFunc(r.open, func(each finding.Finding) bool { return each.ID == earlier.ID }) {
		earlier.Severity = severity
		r.open = append(r.open, earlier)
	}
}

// isRepeat reports whether two findings are one defect. Findings about criteria are compared
// by id alone, as two criteria may share their code and most of their words.
func isRepeat(earlier, found finding.Finding) bool {
	if earlier.Source == criteriaSource || found.Source == criteriaSource {
		return earlier.ID == found.ID
	}
	return finding.Same(earlier, found)
}

// linkToExisting links each new finding to the thread that already discusses it, if there is one.
func (r *run) linkToExisting(fresh []finding.Finding) {
	fixed, taken := byID(r.result.Fixed), byID(slices.Concat(r.open, r.dismissed))
	others := finding.NewIndex(r.Prior.Others)
	for i := range fresh {
		found := &fresh[i]
		// A criterion's finding outlives the code on which it was anchored.
		if earlier, ok := fixed[found.ID]; ok {
			found.Earlier, found.URL = true, earlier.URL
			delete(fixed, found.ID)
			continue
		}
		// Another defect in the same lines needs an id of its own.
		if earlier, ok := taken[found.ID]; ok {
			for _, each := range finding.Merge([]finding.Finding{earlier, *found}) {
				if !each.Earlier {
					found.ID = each.ID
				}
			}
		}
		if at := others.Find(*found, raisedBy); at >= 0 {
			found.Earlier, found.URL = true, r.Prior.Others[at].URL
		}
	}
	r.result.Fixed = slices.DeleteFunc(r.result.Fixed, func(each finding.Finding) bool {
		_, stillFixed := fixed[each.ID]
		return !stillFixed
	})
}

func byID(findings []finding.Finding) map[string]finding.Finding {
	found := make(map[string]finding.Finding, len(findings))
	for _, each := range findings {
		found[each.ID] = each
	}
	return found
}

// raisedBy reports whether a comment says what a finding does, about the same lines.
func raisedBy(comment, found finding.Finding) bool {
	return overlap(found, comment) && (similarWording(found.Claim, comment.Claim) || similarWording(found.Claim, comment.Failure))
}

// overlap reports whether two findings are on the same lines, give or take two.
func overlap(a, b finding.Finding) bool {
	const slack = 2
	return a.Path == b.Path && a.Removed == b.Removed && a.Line <= b.LastLine()+slack && b.Line <= a.LastLine()+slack
}

// similarWording reports whether two texts share at least two words, and half of those of the shorter.
func similarWording(claim, comment string) bool {
	ours, theirs, shared := stems(claim), stems(comment), 0
	for stem := range ours {
		if theirs[stem] {
			shared++
		}
	}
	return shared >= 2 && 2*shared >= min(len(ours), len(theirs))
}

// stems returns the beginnings of the words that carry a text's meaning.
func stems(text string) map[string]bool {
	const shortest, longest = 4, 6
	found := map[string]bool{}
	for _, word := range words(text) {
		letters := []rune(strings.TrimSuffix(word, "s"))
		if len(letters) >= shortest && !slices.Contains([]string{"that", "when", "with", "from", "which", "will", "should", "would", "because"}, word) {
			found[string(letters[:min(len(letters), longest)])] = true
		}
	}
	return found
}

// words returns a text's words in lower case, without its punctuation.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
