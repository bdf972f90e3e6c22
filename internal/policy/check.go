package policy

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Check configures a project's requirements.
type Check struct {
	// Enabled turns the job on.
	Enabled bool `yaml:"enabled"`
	// EnforcementLevel says what an unmet requirement does to the exit status and the wording.
	EnforcementLevel Enforcement `yaml:"enforcement_level"`
	// DefaultReviewer is suggested when nobody has been asked for a review.
	DefaultReviewer string `yaml:"default_reviewer"`
	// Skip names built-in requirements that do not apply.
	Skip []Requirement `yaml:"skip"`
	// LinkLabels are words that link an issue when "#N" follows them, beside the closing keywords.
	LinkLabels []string `yaml:"link_labels"`
	// Phase requires the linked issue to be in a phase, shown by its labels.
	Phase Phase `yaml:"phase"`
	// Verdict requires a "VERDICT: PASS" line on the linked issue, from someone with write access.
	Verdict bool `yaml:"verdict"`
	// Custom adds the project's own requirements.
	Custom []Custom `yaml:"custom" list:"requirements"`
	// Banner heads each comment with a name and an avatar.
	Banner Banner `yaml:"banner"`
	// Reports says where else the full report goes.
	Reports Reports `yaml:"reports"`
	// Messages replaces the built-in templates.
	Messages CheckMessages `yaml:"messages"`
}

// Enforcement is how firmly requirements are held to.
type Enforcement string

// The levels of enforcement.
const (
	Strict   Enforcement = "strict"
	Standard Enforcement = "standard"
	Lenient  Enforcement = "lenient"
)

// Choices lists the levels.
func (Enforcement) Choices() []string {
	return []string{string(Strict), string(Standard), string(Lenient)}
}

// Requirement is the id of a requirement.
type Requirement string

// Choices lists the built-in requirements.
func (Requirement) Choices() []string {
	return []string{"linked-issue", "phase", "verdict", "ci", "review-requested", "approved", "description", "mergeable"}
}

// Phase holds the labels that show an issue's phase. A passing label outranks a failing one.
type Phase struct {
	// Pass are the labels under which a pull request may merge. With none, the phase is not checked.
	Pass []string `yaml:"pass"`
	// Fail are the labels of earlier phases, the latest phase first.
	Fail []string `yaml:"fail"`
}

// Banner is a line that heads each comment.
type Banner struct {
	// Name is a name to show above each comment. Without one there is no banner.
	Name string `yaml:"name"`
	// Avatar is the URL of an image to show beside the name.
	Avatar string `yaml:"avatar"`
}

// Reports says where the full report is kept.
type Reports struct {
	// Issue also keeps the full report on the first linked issue.
	Issue bool `yaml:"issue"`
	// Folder is a folder of the checkout that gets a file for each new report. No file is ever replaced.
	Folder string `yaml:"folder"`
}

// CheckMessages holds Go templates that replace the built-in ones.
type CheckMessages struct {
	// Comment is the template of the comment on the pull request.
	Comment string `yaml:"comment" format:"template"`
	// Report is the template of the full report.
	Report string `yaml:"report" format:"template"`
}

func (p *Policy) validateCheck() []error {
	var errs []error
	if folder := p.Check.Reports.Folder; folder != "" && !isPlainFolder(folder) {
		errs = append(errs, p.Origin("check.reports.folder").errorf("check.reports.folder must be a folder inside the checkout, and not a hidden one"))
	}
	ids := Requirement("").Choices()
	for i := range p.Check.Custom {
		custom, key := &p.Check.Custom[i], fmt.Sprintf("check.custom[%d]", i)
		if custom.ID == "" || custom.Require == "" || slices.Contains(ids, custom.ID) {
			return append(errs, p.Origin(key).errorf("%s needs a require and an id of its own", key))
		}
		ids = append(ids, custom.ID)
		errs = append(errs, p.compile(key+".when", custom.When, &custom.when), p.compile(key+".require", custom.Require, &custom.require))
	}
	return errs
}

func isPlainFolder(folder string) bool {
	folder = strings.TrimSuffix(folder, "/")
	return fs.ValidPath(folder) && !strings.Contains("/"+folder, "/.") && !strings.ContainsAny(folder, `\:`)
}
