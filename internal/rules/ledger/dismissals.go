package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/command"
)

// These are why a dismissal does not count.
var (
	ErrNoID      = errors.New("it names no finding")
	ErrNoFinding = errors.New("no open finding has that id")
	ErrAmbiguous = errors.New("several findings have an id that starts that way")
	ErrNoReason  = errors.New("it gives no reason")
	ErrNotWriter = errors.New("that takes write access")
	ErrOwnChange = errors.New("the author may not dismiss a finding that blocks their own pull request")
)

const (
	// minIDLength is the shortest start of an id that names a finding.
	minIDLength    = 6
	maxReasonBytes = 500
)

// Shared returns the ledger that every job agrees on, with what is dismissed. It needs the roles
// that [RolesNeeded] lists. With an error it holds what could be read.
func Shared(pull *pr.Snapshot, config *policy.Policy) (Ledger, error) {
	ledger, attempts, err := readAttempts(pull, config)
	dismissals, doubts := map[string]*finding.Dismissal{}, map[string]error{}
	blocks := map[string]bool{}
	for _, entry := range ledger.Entries {
		blocks[entry.Finding.ID] = blocks[entry.Finding.ID] || !entry.Fixed && entry.Finding.Severity.Blocking()
	}
	for _, each := range attempts {
		switch dismissal, err := allow(pull, config, each.Dismissal, blocks[each.id]); {
		case err == nil:
			dismissals[each.id] = cmp.Or(dismissals[each.id], &dismissal)
		case !errors.Is(err, ErrNotWriter) && !errors.Is(err, ErrOwnChange):
			doubts[each.id] = err
		}
	}
	for i, entry := range ledger.Entries {
		if id := entry.Finding.ID; !entry.Fixed && dismissals[id] != nil {
			ledger.Entries[i].Dismissal = dismissals[id]
		} else if !entry.Fixed {
			ledger.Entries[i].Doubt = doubts[id]
		}
	}
	return ledger, err
}

// RolesNeeded lists the accounts whose role [Shared] needs in the snapshot's Permissions.
func RolesNeeded(pull *pr.Snapshot, config *policy.Policy) (accounts []pr.Actor) {
	_, attempts, _ := readAttempts(pull, config) // Shared reports the error.
	for _, each := range attempts {
		if each.By.Login != "" && !each.By.Bot && !slices.Contains(accounts, each.By) {
			accounts = append(accounts, each.By)
		}
	}
	return accounts
}

// trusted returns whose markers count: our own accounts, and reviewers with write access who
// run pullgate with their own tokens. Those could dismiss any finding anyway. The author is
// left out if the policy keeps authors from dismissing their own findings.
func trusted(pull *pr.Snapshot, config *policy.Policy) plan.Identity {
	names := slices.Clone(config.Identities)
	reviews, _ := pull.Reviews.Get()
	for _, review := range reviews {
		if _, marked := plan.MarkerIn(review.Body); marked && review.Writer && !isRestricted(pull, config, review.Author) {
			names = append(names, review.Author.String())
		}
	}
	viewer, _ := pull.Viewer.Get()
	return plan.NewIdentity(viewer, names)
}

func isRestricted(pull *pr.Snapshot, config *policy.Policy, account pr.Actor) bool {
	return config.Review.DismissBy == policy.DismissByOthers && account.Is(pull.Author)
}

// An attempt is something that dismisses a finding, if whoever did it may.
type attempt struct {
	finding.Dismissal
	id string
}

// readAttempts lists those that give a reason first.
func readAttempts(pull *pr.Snapshot, config *policy.Policy) (Ledger, []attempt, error) {
	identity := trusted(pull, config)
	ledger, err := Read(pull, identity)
	if len(ledger.Entries) == 0 {
		return ledger, nil, err
	}
	var attempts []attempt
	replies := command.Replies(pull, config.Identities)
	for _, said := range command.Named(command.Dismiss, command.Comments(pull)...) {
		// A dismissal needs no reply. But one that pullgate has refused does not come to life later.
		reply, answered := replies[command.Marker(said.In).Key]
		if entry, reason, err := ledger.Target(said); err == nil && (!answered || slices.Contains(reply.Dismissals, entry.Finding.ID)) {
			attempts = append(attempts, attempt{finding.Dismissal{Kind: finding.Commanded, By: said.In.Author, Reason: reason, URL: said.In.URL}, entry.Finding.ID})
		}
	}
	answers := answersIn(pull, identity)
	for _, entry := range ledger.Entries {
		if entry.Fixed {
			continue
		}
		if withdrawal, ok := answers.withdrawal(entry); ok {
			attempts = append(attempts, attempt{withdrawal, entry.Finding.ID})
		}
		switch thread := entry.Thread; {
		case thread != nil && thread.Resolved:
			attempts = append(attempts, attempt{finding.Dismissal{Kind: finding.Resolved, By: thread.ResolvedBy, URL: entry.Finding.URL}, entry.Finding.ID})
		case thread == nil && entry.Hidden:
			attempts = append(attempts, attempt{finding.Dismissal{Kind: finding.Hidden, URL: entry.Finding.URL}, entry.Finding.ID})
		}
	}
	return ledger, attempts, err
}

// Target returns the finding that a dismiss command is about, and its reason. The
// command names it by its id or the start of that, or is written in its thread.
func (l Ledger) Target(said command.Command) (target Entry, reason string, err error) {
	word, _ := said.First()
	id := strings.ToLower(strings.Trim(word, "`:,."))
	reason = strings.TrimPrefix(said.Text, word)
	target, err = l.find(id)
	// A short word such as "facade" may start a reason, though it looks like an id.
	if notID := errors.Is(err, ErrNoID) || errors.Is(err, ErrNoFinding) && len(id) < 8; notID {
		if at := slices.IndexFunc(l.Entries, func(entry Entry) bool { return entry.holds(said.In) }); at >= 0 && l.Entries[at].Fixed {
			err = ErrNoFinding
		} else if at >= 0 {
			target, reason, err = l.Entries[at], said.Text, nil
		}
	}
	if reason = render.Shorten(render.PlainLine(reason), maxReasonBytes); err == nil && (reason == "" || reason == "REASON") {
		err = ErrNoReason
	}
	return target, reason, err
}

func (l Ledger) find(id string) (found Entry, err error) {
	if len(id) < minIDLength || strings.Trim(id, "0123456789abcdef") != "" {
		return Entry{}, ErrNoID
	}
	// Fixed findings take part, so that a short id never passes from one finding to another.
	matches := slices.DeleteFunc(slices.Clone(l.Entries), func(entry Entry) bool { return !strings.HasPrefix(entry.Finding.ID, id) })
	isOther := func(entry Entry) bool { return entry.Finding.ID != id }
	if slices.ContainsFunc(matches, func(entry Entry) bool { return !isOther(entry) }) {
		matches = slices.DeleteFunc(matches, isOther)
	} else if slices.ContainsFunc(matches, func(entry Entry) bool { return entry.Finding.ID != matches[0].Finding.ID }) {
		return Entry{}, ErrAmbiguous
	}
	if at := slices.IndexFunc(matches, func(entry Entry) bool { return !entry.Fixed }); at >= 0 {
		return matches[at], nil
	}
	return Entry{}, ErrNoFinding
}

func (e Entry) holds(comment pr.Comment) bool {
	return e.Thread != nil && slices.Contains(e.Thread.Comments, comment)
}

// MayDismiss returns why an account may not dismiss a finding, or nil.
func MayDismiss(pull *pr.Snapshot, config *policy.Policy, account pr.Actor, each finding.Finding) error {
	_, err := allow(pull, config, finding.Dismissal{By: account}, each.Severity.Blocking())
	return err
}

// allow completes a dismissal, or says why it does not count.
func allow(pull *pr.Snapshot, config *policy.Policy, dismissal finding.Dismissal, blocks bool) (finding.Dismissal, error) {
	dismissal.ByAuthor, dismissal.OnlyMinor = dismissal.By.Is(pull.Author), isRestricted(pull, config, dismissal.By)
	if dismissal.Kind == finding.Hidden { // Only maintainers can hide a report, but the author may be one.
		dismissal.OnlyMinor = config.Review.DismissBy == policy.DismissByOthers
	} else if err := requireWriter(pull, dismissal.By); err != nil {
		return dismissal, err
	}
	if dismissal.OnlyMinor && blocks {
		return dismissal, ErrOwnChange
	}
	return dismissal, nil
}

func requireWriter(pull *pr.Snapshot, account pr.Actor) error {
	if account.Bot || account.Login == "" {
		return ErrNotWriter
	}
	role, err := pull.Permissions[account.String()].Get()
	if viewer, _ := pull.Viewer.Get(); err != nil && viewer.Is(account) {
		role, err = pull.Permission.Get()
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot tell whether %s may dismiss a finding: %w", account, err)
	case !role.CanWrite():
		return ErrNotWriter
	}
	return nil
}
