// Package override says which signals and requirements people have waived.
//
// An override is a person's own unedited comment, `/pullgate override ID REASON`. It holds
// for the head that the pull request had when the comment was written. The forge's record of
// pushes shows which head that was. Where that record cannot be read, pullgate's reply does.
// A reply can confirm or refuse a comment, and is never an override by itself.
package override

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
	"pullgate/internal/rules/ci"
	"pullgate/internal/rules/command"
)

// An Override waives one signal or requirement. Its JSON is a stable format.
type Override struct {
	ID     string    `json:"id"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	URL    string    `json:"url"`
}

// Sentences says who overrode what and why, in a sentence for each override.
func Sentences(overrides []Override) string {
	var sentences []string
	for _, each := range overrides {
		sentences = append(sentences, fmt.Sprintf("@%s overrode %s: %s.", each.By, each.ID, strings.TrimRight(each.Reason, ".")))
	}
	return strings.Join(sentences, " ")
}

const longestReason = 500

// Commands returns the override commands on a pull request, whether or not they count.
func Commands(pull *pr.Snapshot) []command.Command {
	return command.Named(command.Override, command.Comments(pull)...)
}

// InForce returns the overrides that count now, by id. The snapshot needs its pushes,
// and the roles of the commands' authors. Without those, an override does not count.
func InForce(pull *pr.Snapshot, config *policy.Policy) map[string]Override {
	inForce := map[string]Override{}
	for _, given := range Commands(pull) {
		override, err := Check(pull, config, given)
		if err != nil {
			continue
		}
		reply, replied := command.ReplyTo(pull, config.Identities, given.In)
		confirmed := reply.Head == pull.Head.SHA && reply.Base == pull.Base.Name && slices.Contains(reply.Overrides, override.ID)
		if pushed, err := PushedSince(pull, given.In); confirmed && (err != nil || !pushed) || !replied && err == nil && !pushed {
			inForce[override.ID] = override
		}
	}
	return inForce
}

// PushedSince reports whether the branch has moved since a comment was written.
func PushedSince(pull *pr.Snapshot, comment pr.Comment) (bool, error) {
	pushes, err := pull.Pushes.Get()
	if err != nil {
		return false, err
	}
	pushers, err := pr.PushersSince(pushes, pull.Head.SHA, comment.Moment())
	return len(pushers) > 0, err
}

// AskedBy returns what a command asks for, whether or not it counts. The id is as it was typed.
func AskedBy(given command.Command) Override {
	word, reason := given.First()
	return Override{ID: strings.Trim(word, "`:,"), By: given.In.Author.String(), Reason: render.Shorten(reason, longestReason), At: given.In.CreatedAt, URL: given.In.URL}
}

// Check returns the override that a command asks for, or why it is refused. It does not look at pushes.
func Check(pull *pr.Snapshot, config *policy.Policy, given command.Command) (Override, error) {
	word, reason := given.First()
	asked, by, known := AskedBy(given), given.In.Author, config.GradedIDs()
	at := slices.IndexFunc(known, func(id string) bool { return strings.EqualFold(id, asked.ID) })
	role, err := pull.Permissions[by.String()].Get()
	whyNot := WhyNot(config.Override, by, role, pull.Author)
	switch {
	case err != nil:
		return Override{}, fmt.Errorf("cannot tell what %s may do: %w", by, err)
	case whyNot != "":
		return Override{}, errors.New(whyNot)
	case word == "":
		return Override{}, errors.New("it needs a signal and a reason, as in `/pullgate override ci The runner is down.`")
	case at < 0:
		return Override{}, fmt.Errorf("there is no such signal or requirement: %s", policy.Suggest(word, known))
	case !config.Override.Covers(known[at]):
		return Override{}, fmt.Errorf("the policy's `override.signals` does not list `%s`", known[at])
	case reason == "":
		return Override{}, fmt.Errorf("it needs a reason, as in `/pullgate override %s REASON`", known[at])
	}
	if why := enforced(pull, known[at]); why != "" {
		return Override{}, fmt.Errorf("%s, and pullgate cannot waive what %s enforces", why, pull.Dialect)
	}
	asked.ID = known[at]
	return asked, nil
}

// WhyNot says why the policy does not let an account override, or "" if it does.
func WhyNot(config policy.Override, account pr.Actor, role pr.Permission, author pr.Actor) string {
	switch {
	case config.Allows(account, role, author):
		return ""
	case !role.CanWrite():
		return "it takes write access"
	case config.Allows(account, role, pr.Actor{}) && account.Is(author):
		return "it takes someone other than the pull request's author"
	}
	return "the policy's `override.by` does not include you"
}

// enforced says how the forge itself holds the pull request to a signal or requirement, or "".
// A rule that cannot be read may be such a hold.
func enforced(pull *pr.Snapshot, id string) string {
	rules, rulesErr := pull.Rules()
	var why string
	var err error
	switch {
	case id == "draft":
		why = "a draft cannot be merged"
	case id == "mergeable":
		why = "`mergeable` is the state of the merge button"
	case id == "ci", id == "security", strings.HasPrefix(id, "bot:") && id != "bot:pullgate":
		checks := ci.Classify(pull, policy.CI{})
		err = checks.Err
		for _, check := range checks.Results {
			if check.Required && check.Outcome != ci.Passed && check.Outcome != ci.Skipped {
				why = fmt.Sprintf("the branch rules require the check %q, which has not passed", check.Name)
			}
		}
	case id == "reviews", id == "approved":
		decision, decisionErr := pull.ReviewDecision.Get()
		err = cmp.Or(decisionErr, rulesErr)
		if required := rules.Approvals > 0 || rules.CodeOwners || rules.LastPushApproval; decision != pr.DecisionApproved && (required || decision != "") {
			why = "the branch rules require approval"
		}
	case id == "threads":
		if err = rulesErr; rules.ResolveThreads {
			why = "the branch rules require resolved threads"
		}
	case id == "hold":
		var dependencies []pr.Dependency
		if dependencies, err = pull.Dependencies.Get(); slices.ContainsFunc(dependencies, func(each pr.Dependency) bool { return each.State == pr.Open }) {
			why = "it has an open dependency"
		}
	}
	if why == "" && err != nil {
		return fmt.Sprintf("the branch rules may require it (%v)", err)
	}
	return why
}
