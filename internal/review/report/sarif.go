package report

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"pullgate/internal/finding"
	"pullgate/internal/review"
)

// SARIF returns the findings as a SARIF 2.1.0 log, with a rule for each lens.
// The gaps of an incomplete review are notifications. The invocation is still
// successful, because code scanning refuses the upload of one that is not.
func SARIF(result *review.Result, version string) *sarif.Report {
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("pullgate").WithVersion(version)))
	invocation := sarif.NewInvocation().WithExecutionSuccessful(true)
	for _, gap := range result.Gaps {
		invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel("warning").WithMessage(sarif.NewTextMessage("The review is incomplete. " + gap)))
	}
	run.AddInvocation(invocation)

	var lenses []finding.Lens
	for _, each := range result.Findings {
		if !slices.Contains(lenses, each.Lens) {
			lenses = append(lenses, each.Lens)
			run.Tool.Driver.AddRule(sarifRule(each.Lens))
		}
		if each.Path == "" && len(result.Change.Files) > 0 {
			each.Path = result.Change.Files[0].Path // GitHub refuses a whole log over one result with no location.
		}
		run.AddResult(sarifResult(each).WithRuleIndex(slices.Index(lenses, each.Lens)))
	}
	log := sarif.NewReport()
	log.AddRun(run)
	return log
}

func sarifRule(lens finding.Lens) *sarif.ReportingDescriptor {
	about := cmp.Or(map[finding.Lens]string{
		finding.Correctness: "Code that gives a wrong result, or mishandles an error",
		finding.Security:    "Code that exposes data or lets someone do what they may not",
		finding.Conventions: "Code that breaks one of the project's own rules",
		finding.Tests:       "A test that is missing, switched off or unable to fail",
		finding.Docs:        "Documentation that the change makes false",
		finding.Performance: "Work or memory that grows without bound",
	}[lens], "A defect in the change")
	text := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(text)
	}
	return sarif.NewReportingDescriptor().WithID(string(lens)).WithName(string(lens)).
		WithShortDescription(text(about)).WithFullDescription(text(about + ".")).
		WithHelp(text("Each result says how the code fails and how to fix it."))
}

func sarifResult(each finding.Finding) *sarif.Result {
	level := "note"
	if each.Severity.Blocking() {
		level = "error"
	}
	text := strings.Join([]string{each.Claim, "Severity: " + string(each.Severity), "Failure: " + each.Failure, "Fix: " + each.Fix}, "\n\n")
	if each.Unsettled != "" {
		text += "\n\nUnconfirmed: " + each.Unsettled
	}
	found := sarif.NewRuleResult(string(each.Lens)).WithLevel(level).WithMessage(sarif.NewTextMessage(text)).
		WithPartialFingerprints(map[string]string{"pullgate/v1": each.ID, "primaryLocationLineHash": each.ID + ":1"})
	if each.Path == "" {
		return found
	}
	place := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation((&url.URL{Path: each.Path}).String()))
	// A removed line has no place in the file as it is now.
	if each.Line > 0 && !each.Removed {
		place.WithRegion(sarif.NewRegion().WithStartLine(each.Line).WithEndLine(each.LastLine()))
	}
	return found.AddLocation(sarif.NewLocationWithPhysicalLocation(place))
}
