package pr

import "slices"

// Mergeability is the forge's own view of whether the merge button works.
type Mergeability struct {
	Conflicting bool       `json:"conflicting,omitempty"`
	State       MergeState `json:"state"`
	// Assumed says that the forge has not worked the state out yet, and that a gate takes it for clean.
	Assumed bool `json:"-"`
	// Reason says why the merge is blocked, if no check, review or rule in the snapshot shows it.
	Reason string `json:"reason,omitempty"`
}

// MergeState says whether the forge would merge. Its values are those of GitHub's mergeStateStatus.
type MergeState string

// The merge states. MergeComputing lasts while the forge makes its test merge.
const (
	MergeClean     MergeState = "CLEAN"
	MergeHasHooks  MergeState = "HAS_HOOKS"
	MergeUnstable  MergeState = "UNSTABLE"
	MergeBlocked   MergeState = "BLOCKED"
	MergeBehind    MergeState = "BEHIND"
	MergeDirty     MergeState = "DIRTY"
	MergeDraft     MergeState = "DRAFT"
	MergeComputing MergeState = "UNKNOWN"
)

// Allowed reports whether the forge would merge in this state.
func (s MergeState) Allowed() bool {
	return s == MergeClean || s == MergeHasHooks || s == MergeUnstable
}

// Queue is the pull request's place in the base branch's merge queue.
type Queue struct {
	Enabled  bool `json:"enabled,omitempty"`
	Queued   bool `json:"queued,omitempty"`
	Position int  `json:"position,omitempty"`
}

// MergeMethod is a way to merge.
type MergeMethod string

// The merge methods.
const (
	Squash      MergeMethod = "SQUASH"
	MergeCommit MergeMethod = "MERGE"
	Rebase      MergeMethod = "REBASE"
	// Only Gitea and Forgejo have these two.
	RebaseMerge MergeMethod = "REBASE-MERGE"
	FastForward MergeMethod = "FAST-FORWARD-ONLY"
)

// MergeOptions are the repository's merge settings.
type MergeOptions struct {
	// Methods are the allowed ones, the viewer's habitual one first.
	Methods []MergeMethod `json:"methods"`
	// DefaultBranch is empty in a snapshot from before it was read.
	DefaultBranch string `json:"default_branch,omitempty"`
}

// BranchRules is what the base branch demands of a pull request.
type BranchRules struct {
	Checks           []RequiredCheck `json:"checks,omitempty"`
	Approvals        int             `json:"approvals,omitempty"`
	CodeOwners       bool            `json:"code_owners,omitempty"`
	LastPushApproval bool            `json:"last_push_approval,omitempty"`
	ResolveThreads   bool            `json:"resolve_threads,omitempty"`
	// BannedMethods are the merge methods that some rule excludes.
	BannedMethods []MergeMethod `json:"banned_methods,omitempty"`
	// Others are the remaining rules, which only the forge can evaluate.
	Others []RuleType `json:"others,omitempty"`
}

// A RequiredCheck must report and pass.
type RequiredCheck struct {
	Name string `json:"name"`
	// AppID pins the check to one app; 0 accepts any source.
	AppID int64 `json:"app_id,omitempty"`
}

// RuleType is GitHub's name for a kind of rule. New ones appear often.
type RuleType string

// The rule types that change a verdict or its advice.
const (
	RuleRestrictUpdates RuleType = "UPDATE"
	RuleLinearHistory   RuleType = "REQUIRED_LINEAR_HISTORY"
	RuleSignatures      RuleType = "REQUIRED_SIGNATURES"
	RuleMergeQueue      RuleType = "MERGE_QUEUE"
	RuleWorkflows       RuleType = "WORKFLOWS"
	RuleCodeScanning    RuleType = "CODE_SCANNING"
	RuleDeployments     RuleType = "REQUIRED_DEPLOYMENTS"
)

// Has reports whether a rule of this type applies.
func (r BranchRules) Has(rule RuleType) bool { return slices.Contains(r.Others, rule) }

// And returns the rules that satisfy both r and other.
func (r BranchRules) And(other BranchRules) BranchRules {
	return BranchRules{
		Checks:           union(r.Checks, other.Checks),
		Approvals:        max(r.Approvals, other.Approvals),
		CodeOwners:       r.CodeOwners || other.CodeOwners,
		LastPushApproval: r.LastPushApproval || other.LastPushApproval,
		ResolveThreads:   r.ResolveThreads || other.ResolveThreads,
		BannedMethods:    union(r.BannedMethods, other.BannedMethods),
		Others:           union(r.Others, other.Others),
	}
}

func union[T comparable](first, second []T) []T {
	var all []T
	seen := map[T]bool{}
	for _, item := range slices.Concat(first, second) {
		if !seen[item] {
			seen[item] = true
			all = append(all, item)
		}
	}
	return all
}
