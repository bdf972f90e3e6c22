package triage

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"pullgate/internal/render"
	"pullgate/internal/rules/bots"
	"pullgate/internal/rules/filekind"
	"pullgate/internal/rules/links"
	"pullgate/internal/rules/template"
	"pullgate/internal/rules/title"
)

func (r *Result) runChecks() {
	r.Checks.CLA = r.checkCLA()
	r.Checks.Title = r.checkTitle()
	r.Checks.Description = r.checkDescription()
	r.Checks.TestsNeeded, r.Checks.TestsIncluded = r.checkTests()
	r.Checks.CubicIssues = r.checkBots()
	r.Checks.LinkedIssueOrDiscussion = r.checkLink()
	r.Checks.Oversized = r.checkSize()
	r.noteSeparateChanges()
}

// ask adds to what the contributor has to do.
func (r *Result) ask(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
}

func (r *Result) waived(waiver Waiver) bool {
	return slices.Contains(r.saved.Waived, waiver) || slices.Contains(r.options.Waive, waiver)
}

func (r *Result) leftOut(check, why string) Answer {
	r.found(check, Skip, "left out: "+why)
	return LeftOut
}

const needsBody = "no description was given (--body-file)"

func (r *Result) needsPull() string {
	return "it needs a pull request on " + r.facts.Pull.Dialect.String()
}

func (r *Result) checkCLA() Answer {
	label := r.policy.Triage.CLALabel
	switch labels, err := r.facts.Pull.Labels.Get(); {
	case r.facts.Local:
		return r.leftOut("cla", r.needsPull())
	case label == "":
		return Yes
	case labels.Has(label):
		r.found("cla", Pass, "signed")
		return Yes
	case err != nil:
		return r.unread("cla", err)
	}
	r.found("cla", Fail, "no "+label+" label")
	r.ask("**CLA:** sign the contributor licence agreement.")
	return No
}

func (r *Result) checkTitle() Answer {
	if len(r.policy.Triage.Title.Types) == 0 {
		return Yes
	}
	verdict := title.Check(r.title, r.policy.Triage.Title)
	if r.fixedTitle = verdict.Repaired; len(verdict.Problems) == 0 {
		r.found("title", Pass, "follows the convention")
		return Yes
	}
	r.found("title", Fail, "does not follow the convention", verdict.Problems...)
	advice := render.Markdown(strings.Join(verdict.Problems, " "))
	if verdict.Repaired != "" {
		advice += " This would do: " + render.Code(verdict.Repaired)
	}
	r.ask("**Title:** %s", advice)
	return No
}

// kind is the title's type, such as "fix"; "" if it has none.
func (r *Result) kind() string {
	return strings.ToLower(cmp.Or(title.Check(r.title, r.policy.Triage.Title).Type, title.TypeOf(r.title)))
}

func (r *Result) checkDescription() Answer {
	templates, err := r.facts.Pull.Templates.Get()
	if r.facts.NoBody {
		return r.leftOut("description", needsBody)
	} else if err != nil {
		return r.unread("description", err)
	}
	compared := template.Compare(r.facts.Pull.Body, templates, r.policy.Triage.ExactTemplate)
	var faults, advice []string
	if compared.Empty {
		faults, advice = append(faults, "says nothing of the change"), append(advice, "say what this changes, and why.")
	}
	if len(compared.Missing) > 0 {
		var quoted []string
		for _, missing := range compared.Missing {
			quoted = append(quoted, "“"+render.Markdown(missing)+"”")
		}
		faults = append(faults, "lacks parts of the template")
		advice = append(advice, "put back these parts of the pull request template: "+strings.Join(quoted, ", ")+".")
	}
	if len(faults) == 0 {
		r.found("description", Pass, "filled in")
		return Yes
	}
	r.found("description", Fail, strings.Join(faults, ", and "), compared.Missing...)
	r.ask("**Description:** %s", strings.Join(advice, " Also "))
	return No
}

// checkBots answers whether the configured bots have unresolved comments.
func (r *Result) checkBots() Answer {
	pull, config := r.facts.Pull, r.policy
	if r.facts.Local {
		return r.leftOut("bots", r.needsPull())
	}
	open := false
	for _, report := range bots.Reports(pull, nil, config.Bots) {
		if !slices.Contains(config.Triage.Bots, report.Name) || len(report.Open) == 0 {
			continue
		}
		byGrade := map[string]int{}
		var items, counts []string
		for _, finding := range report.Open {
			byGrade[cmp.Or(strings.ToUpper(finding.Grade.String()), "ungraded")]++
			items = append(items, strings.TrimSpace(render.Place(finding.Path, finding.Line)+" "+finding.Headline))
		}
		for _, grade := range slices.Sorted(maps.Keys(byGrade)) {
			counts = append(counts, fmt.Sprintf("%d %s", byGrade[grade], grade))
		}
		summary := fmt.Sprintf("%s from %s (%s)", render.Count(len(items), "unresolved comment"), report.Title, strings.Join(counts, ", "))
		r.found("bots", Fail, summary, items...)
		r.ask("**Review comments:** address %s.", render.Markdown(summary))
		open = true
	}
	_, threadsErr := pull.Threads.Get()
	_, reviewsErr := pull.Reviews.Get()
	if err := cmp.Or(threadsErr, reviewsErr); !open && err != nil && len(config.Triage.Bots) > 0 {
		return r.unread("bots", err)
	}
	return answer(open)
}

func (r *Result) checkLink() Answer {
	pull, config, kind := r.facts.Pull, r.policy.Triage.Link, r.kind()
	forumWillDo := slices.Contains(config.DiscussionTypes, kind)
	switch {
	case !forumWillDo && !slices.Contains(config.IssueTypes, kind) && !slices.Contains(config.IssueTypes, "*"):
		return Yes
	case r.waived(WaiveLink):
		r.found("link", Skip, "waived")
		return Yes
	case r.facts.NoBody:
		return r.leftOut("link", needsBody)
	}
	issues, err := Issues(pull, config)
	if len(issues) > 0 {
		r.found("link", Pass, issues[0].From(pull.Repo))
		return Yes
	}
	for _, address := range links.In(pull).URLs {
		if forumWillDo && isTopic(address, config.Forums) {
			r.found("link", Pass, address)
			return Yes
		}
	}
	if err != nil {
		return r.unread("link", err)
	}
	advice := "link the " + pull.Dialect.String() + " issue that this is for, with a line such as `Fixes #NUMBER`, and open one first if there is none."
	if forumWillDo && len(config.Forums) > 0 {
		advice += " A link to a topic on " + render.Markdown(config.Forums[0]) + " will do as well."
	}
	r.found("link", Fail, "links no issue")
	r.ask("**Linked issue:** %s", advice)
	return No
}

func isTopic(address string, forums []string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.Trim(parsed.Path, "/") != "" &&
		slices.ContainsFunc(forums, func(host string) bool { return strings.EqualFold(host, parsed.Hostname()) })
}

// checkSize answers whether the change is too large.
func (r *Result) checkSize() Answer {
	files, err := r.facts.Pull.Files.Get()
	limit, added := r.policy.Triage.MaxAdditions, 0
	for _, file := range files {
		if !filekind.OfChange(file, r.policy.Files).Mechanical() {
			added += file.Additions
		}
	}
	measure := render.Count(added, "added line")
	switch {
	case limit == 0:
	case r.waived(WaiveSize):
		r.found("size", Skip, "waived: "+measure)
	case added > limit:
		r.found("size", Fail, measure+", over the limit of "+render.Number(limit))
		r.ask("**Size:** with %s this is over our limit of %s. If the work can be separated, split it into focused pull requests.", measure, render.Number(limit))
		return Yes
	case err != nil:
		return r.unread("size", err)
	default:
		r.found("size", Pass, measure)
	}
	return No
}
