package check

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"pullgate/internal/plan"
)

const (
	markerJob = "check"
	// TimeLayout is how the name of a report's file starts.
	TimeLayout = "20060102150405"
)

// An Archive describes the folder of report files. The zero Archive means that no files are kept, as on a server.
type Archive struct {
	Open bool
	// Latest is the text of this pull request's newest report there.
	Latest string
	Now    time.Time
}

// ReportFolder returns the folder in which the policy keeps report files, or "".
func (r *Result) ReportFolder() string { return r.input.policy.Check.Reports.Folder }

// ReportSuffix returns how the names of a pull request's report files end.
func (r *Result) ReportSuffix() string {
	agent := strings.Map(func(char rune) rune {
		if char < ' ' || strings.ContainsRune(`/\:*?"<>|`, char) {
			return '_'
		}
		return char
	}, cmp.Or(r.input.policy.Check.Banner.Name, "pullgate"))
	return fmt.Sprintf("_pr_%d_validation_(%s).md", r.Number, agent)
}

// Propose sets the plan: a file if the report has changed, and one comment each on the pull request
// and its issue. Where the existing comments cannot be read it plans no comment, and returns an error.
func (r *Result) Propose(archive Archive) error {
	in, config := r.input, r.input.policy.Check
	var steps []plan.Step
	defer func() { r.Plan = plan.For(in.pull, steps...) }()

	// The file goes first, so that a token that cannot write still leaves it.
	if archive.Open && config.Reports.Folder != "" && archive.Latest != r.Markdown() {
		steps = append(steps, plan.File{Path: path.Join(config.Reports.Folder, timestamp(archive.Now)+r.ReportSuffix()), Content: r.Markdown()})
	}
	identity, err := plan.IdentityOf(in.pull, in.policy.Identities)
	if err != nil {
		return fmt.Errorf("nothing is posted: %w", err)
	}
	comments, err := in.pull.Comments.Get()
	if err != nil {
		err = fmt.Errorf("nothing is posted on the pull request, as its comments cannot be read: %w", err)
	} else {
		steps = append(steps, identity.Upsert(in.pull.Ref(), comments, plan.Marker{Job: markerJob}, banner(config.Banner)+r.comment)...)
	}
	if issues := in.ownIssues(); config.Reports.Issue && len(issues) > 0 {
		comments, issueErr := issues[0].Comments.Get()
		if issueErr != nil {
			return errors.Join(err, fmt.Errorf("nothing is posted on %s, as its comments cannot be read: %w", issues[0].IssueRef, issueErr))
		}
		steps = append(steps, identity.Upsert(issues[0].IssueRef, comments, plan.Marker{Job: markerJob, Key: in.pull.Ref().String()}, banner(config.Banner)+r.report)...)
	}
	return err
}

// PostsFirstComment reports whether the plan posts a comment where there was none to update.
func (r *Result) PostsFirstComment() bool {
	return slices.ContainsFunc(r.Plan.Steps, func(step plan.Step) bool {
		_, isNew := step.(plan.Comment)
		return isNew
	})
}

// timestamp gives the zone its name, or "GMT+01" if it has none.
func timestamp(now time.Time) string {
	zone := now.Format("MST")
	if strings.ContainsAny(zone[:1], "+-") {
		zone = "GMT" + zone
	}
	return now.Format(TimeLayout) + zone
}
