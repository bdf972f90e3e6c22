package policy

// Review configures code review and its repairs.
type Review struct {
	// BaseBranch is what a branch with no pull request is compared with.
	BaseBranch string `yaml:"base_branch"`
	// LocalChecks are the commands that prove a repair, in order.
	LocalChecks []string `yaml:"local_checks" list:"requirements"`
	// MaxRounds is the most rounds of repair.
	MaxRounds int `yaml:"max_rounds"`
	// ExtraFocus lists more things that every review must check.
	ExtraFocus []string `yaml:"extra_focus" list:"requirements"`
	// IgnorePaths are globs of files that are not reviewed. They never hide migrations, auth code or CI workflows.
	IgnorePaths []string `yaml:"ignore_paths" format:"glob"`
	// NonCode are globs of more files that are not reviewed, unless --docs is given.
	NonCode []string `yaml:"non_code" format:"glob"`
	// SkipLabel is the label that turns a pull request's review off.
	SkipLabel string `yaml:"skip_label"`
	// Documentation configures the documentation lens.
	Documentation Documentation `yaml:"documentation"`
	// PostToPR posts a pull request's review on it.
	PostToPR bool `yaml:"post_to_pr"`
	// CommentStyle is how a review is posted: with comments on lines, or as one comment that is kept current.
	CommentStyle CommentStyle `yaml:"comment_style"`
	// MaxInline is the most findings that get a comment on their line.
	MaxInline int `yaml:"max_inline"`
	// MaxRemarks is the most remarks in a review. Remarks are not defects, and never block.
	MaxRemarks int `yaml:"max_remarks"`
	// DismissBy says who may dismiss a finding that blocks. With writers, anyone with write access may. With others, the pull request's author may not, whether by a command, a reply or resolving the thread.
	DismissBy DismissBy `yaml:"dismiss_by"`
	// Language is the report's language, as a tag or a name.
	Language string `yaml:"language"`
	// Severities holds the names by which reports call the severities.
	Severities Severities `yaml:"severities"`
	// Decide makes the review approve or request changes, instead of only commenting.
	Decide bool `yaml:"decide"`
	// Conclusion adds a summary and a conclusion, with metadata for other tools.
	Conclusion bool `yaml:"conclusion"`
	// IssueRecord keeps a record of each review on the linked issues.
	IssueRecord bool `yaml:"issue_record"`
	// TickCriteria ticks the acceptance criteria that a complete review finds met, in their issue.
	TickCriteria bool `yaml:"tick_criteria"`
	// TimeZone is the zone of the times in the conclusion and the records, such as America/New_York. With none it is the machine's.
	TimeZone string `yaml:"time_zone" format:"zone"`
	// Labels holds the labels that show a review's outcome. One with no name is not used.
	Labels ReviewLabels `yaml:"labels"`
}

// Documentation configures the documentation lens.
type Documentation struct {
	// Enabled reviews documentation too, and suggests decisions to write down.
	Enabled bool `yaml:"enabled"`
	// DecisionRecordsPath is the folder of decision records; with none it is inferred.
	DecisionRecordsPath string `yaml:"decision_records_path"`
	// MaxSuggestions is the most suggestions to write a decision down.
	MaxSuggestions int `yaml:"max_suggestions"`
}

// CommentStyle is how a review is posted.
type CommentStyle string

// The comment styles.
const (
	Inline  CommentStyle = "inline"
	Summary CommentStyle = "summary"
)

// Choices lists the styles.
func (CommentStyle) Choices() []string { return []string{string(Inline), string(Summary)} }

// DismissBy says who may dismiss a finding that blocks.
type DismissBy string

// The choices of who may dismiss.
const (
	DismissByWriters DismissBy = "writers"
	DismissByOthers  DismissBy = "others"
)

// Choices lists them.
func (DismissBy) Choices() []string {
	return []string{string(DismissByWriters), string(DismissByOthers)}
}

// Severities holds the names by which reports call the severities.
type Severities struct {
	// Critical names the worst findings.
	Critical string `yaml:"critical"`
	// High names the other findings that block.
	High string `yaml:"high"`
	// Minor names the findings that do not block.
	Minor string `yaml:"minor"`
	// Tagged starts an inline comment with the name in square brackets.
	Tagged bool `yaml:"tagged"`
}

// ReviewLabels holds the labels that show a review's outcome.
type ReviewLabels struct {
	// Passed goes on a pull request whose complete review found nothing that blocks.
	Passed string `yaml:"passed"`
	// Failed goes on a pull request that has a blocking finding.
	Failed string `yaml:"failed"`
	// Fixing goes on the linked issue while repairs are being pushed.
	Fixing string `yaml:"fixing"`
	// Fixed replaces the fixing label once the repairs have passed review and CI.
	Fixed string `yaml:"fixed"`
}
