package pr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Action is something that a person can do to a pull request on its forge.
// A judge advises an action, and [Snapshot.Commands] words it for the forge.
type Action struct {
	Kind ActionKind
	// Run is the workflow run that the action is about.
	Run int64
	// URL is the page of the check that the action is about, if it has one.
	URL string
	// Method is how to merge. If it is empty, the forge chooses or asks.
	Method MergeMethod
}

// ActionKind says what an [Action] does. The zero kind opens the pull request's page.
type ActionKind int

// The kinds of action.
const (
	OpenPage ActionKind = iota
	ViewComments
	ViewFiles
	ViewChecks
	ViewRequiredChecks
	ViewRun
	ViewFailedLog
	Rerun
	ApproveRun
	MarkReady
	SubmitReview
	UpdateBranch
	ResolveConflicts
	// MergeHead merges the snapshot's head commit, or adds it to the merge queue.
	MergeHead
)

// Commands returns the words of the shell commands that perform an action, to
// be run in order. Where the forge has no fitting command, the only word is a
// link to the page on which to do it.
func (s *Snapshot) Commands(action Action) [][]string {
	switch {
	case action.Kind == ResolveConflicts:
		checkout := []string{"tea", "pulls", "checkout", strconv.Itoa(s.Number)}
		if s.Dialect.IsGitHub() {
			checkout = s.gh("checkout")
		}
		// It pulls from the URL, since a fork's remotes may have any names.
		return [][]string{checkout, {"git", "pull", "--no-rebase", s.Dialect.RepoURL(s.Repo) + ".git", "refs/heads/" + s.Base.Name}}
	case s.Dialect.IsGitHub():
		return [][]string{s.ghCommand(action)}
	}
	return [][]string{{s.page(action)}}
}

// CommandArgs returns the arguments that name the pull request to pullgate or gh, in any folder.
func (s *Snapshot) CommandArgs() []string {
	if s.Dialect.IsGitHub() {
		return []string{strconv.Itoa(s.Number), "-R", s.Repo.Qualified()}
	}
	return []string{s.Dialect.PullURL(s.Ref())}
}

func (s *Snapshot) page(action Action) string {
	switch pull := s.Dialect.PullURL(s.Ref()); {
	case strings.HasPrefix(action.URL, "https://"), strings.HasPrefix(action.URL, "http://"):
		return action.URL
	case action.Kind == ViewFiles, action.Kind == SubmitReview:
		return pull + "/files"
	default:
		return pull
	}
}

func (s *Snapshot) ghCommand(action Action) []string {
	switch action.Kind {
	case ViewComments:
		return s.gh("view", "--comments")
	case ViewFiles:
		return s.gh("diff", "--name-only")
	case ViewChecks:
		return s.gh("checks")
	case ViewRequiredChecks:
		return s.gh("checks", "--required")
	case ViewRun:
		return s.ghRun("view", action.Run)
	case ViewFailedLog:
		return s.ghRun("view", action.Run, "--log-failed")
	case Rerun:
		return s.ghRun("rerun", action.Run)
	case ApproveRun:
		return s.ghApprove(action.Run)
	case MarkReady:
		return s.gh("ready")
	case SubmitReview:
		return s.gh("review")
	case UpdateBranch:
		return s.gh("update-branch")
	case MergeHead:
		// With the head pinned, the command fails if anything was pushed since.
		flags := []string{"--match-head-commit", s.Head.SHA}
		if action.Method != "" {
			flags = slices.Insert(flags, 0, "--"+strings.ToLower(string(action.Method)))
		}
		return s.gh("merge", flags...)
	default:
		return s.gh("view", "--web")
	}
}

func (s *Snapshot) gh(verb string, flags ...string) []string {
	return slices.Concat([]string{"gh", "pr", verb}, s.CommandArgs(), flags)
}

// ghRun lists the checks instead if the check is not a workflow's.
func (s *Snapshot) ghRun(verb string, run int64, flags ...string) []string {
	if run == 0 {
		return s.gh("checks")
	}
	return slices.Concat([]string{"gh", "run", verb, strconv.FormatInt(run, 10), "-R", s.Repo.Qualified()}, flags)
}

func (s *Snapshot) ghApprove(run int64) []string {
	if run == 0 {
		return s.gh("view", "--web")
	}
	words := []string{"gh", "api", "-X", "POST", fmt.Sprintf("repos/%s/actions/runs/%d/approve", s.Repo, run)}
	if s.Repo.Host != DefaultHost {
		words = append(words, "--hostname", s.Repo.Host)
	}
	return words
}
