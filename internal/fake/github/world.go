package github

import "time"

// World is everything that the server knows. Its structs decode from JSON and
// YAML, and their zero values are useful: World{} is the repository acme/shop
// with one pull request, number 1, that is ready in every way. Where a list has
// a default, nil asks for the default and an empty list for none.
//
// People are named by login. A login that ends in "[bot]" is a Bot, and [Ghost]
// is a deleted account. States use GraphQL's spelling, such as "IN_PROGRESS".
// Fields named ID are the server's to set.
type World struct {
	Repo `yaml:",inline"`

	Others []*Repo             `json:"others,omitzero"` // further repositories
	Tokens map[string]Token    `json:"tokens,omitzero"` // beyond the built-in ones, by their text
	Teams  map[string][]string `json:"teams,omitzero"`  // the members of each, such as "acme/core"
	App    App                 `json:"app,omitzero"`
	Faults Faults              `json:"faults,omitzero"`
	Now    time.Time           `json:"now,omitzero"` // stops the clock; by default it runs
}

// With returns the default world holding exactly these pull requests.
func With(pulls ...*Pull) World {
	return World{Repo: Repo{Pulls: append([]*Pull{}, pulls...)}}
}

// Names and values with a meaning in a world.
const (
	DefaultRepo = "acme/shop"
	Ghost       = "ghost"
	// None stands for null where the empty string asks for a default.
	None = "NONE"
	// OldCommit is a commit that is no pull request's head.
	OldCommit = "01dc011117000000000000000000000000000000"
)

// Repo is a repository.
type Repo struct {
	Name          string             `json:"name,omitzero"`          // default acme/shop
	FormerName    string             `json:"formerName,omitzero"`    // it still answers to this one
	DefaultBranch string             `json:"defaultBranch,omitzero"` // default main
	Files         map[string]string  `json:"files,omitzero"`         // the default branch's, by path
	Protection    Protection         `json:"protection,omitzero"`    // the default branch's
	Branches      map[string]*Branch `json:"branches,omitzero"`      // other branches; a base is created when named
	Pulls         []*Pull            `json:"pulls,omitzero"`
	Issues        []*Issue           `json:"issues,omitzero"`
	Rulesets      []string           `json:"rulesets,omitzero"`     // the names of those that were created
	Labels        []string           `json:"labels,omitzero"`       // those in use are added
	MergeMethods  []string           `json:"mergeMethods,omitzero"` // default MERGE, SQUASH and REBASE
	// Permissions gives ADMIN, MAINTAIN, WRITE, TRIAGE, READ or NONE by login.
	// Everyone else may write, except the author of a fork's pull request.
	Permissions         map[string]string `json:"permissions,omitzero"`
	DeleteBranchOnMerge bool              `json:"deleteBranchOnMerge,omitzero"`
	ActionsMayApprove   bool              `json:"actionsMayApprove,omitzero"`
	NoCodeScanning      bool              `json:"noCodeScanning,omitzero"` // the alerts API answers 404
	// Deleted lists the branches that were deleted through the API.
	Deleted []string `json:"deleted,omitzero"`
	// Checks and Statuses are on commits that belong to no pull request.
	Checks   []Check  `json:"checks,omitzero"`
	Statuses []Status `json:"statuses,omitzero"`

	git *gitStore
}

// Branch is a base branch other than the default one.
type Branch struct {
	Files      map[string]string `json:"files,omitzero"` // by default the same as the default branch's
	Protection Protection        `json:"protection,omitzero"`
}

// Protection holds both systems that guard a branch. They coexist.
type Protection struct {
	Ruleset *Rules `json:"ruleset,omitzero"`
	Classic *Rules `json:"classic,omitzero"`
}

// Rules is what one ruleset, or classic protection, demands.
type Rules struct {
	Checks          []RequiredCheck `json:"checks,omitzero"`
	UpToDate        bool            `json:"upToDate,omitzero"`
	Approvals       int             `json:"approvals,omitzero"`
	CodeOwners      bool            `json:"codeOwners,omitzero"`
	LastPush        bool            `json:"lastPush,omitzero"` // someone else must approve the last push
	DismissStale    bool            `json:"dismissStale,omitzero"`
	ResolveThreads  bool            `json:"resolveThreads,omitzero"`
	Signatures      bool            `json:"signatures,omitzero"`
	LinearHistory   bool            `json:"linearHistory,omitzero"`
	RestrictUpdates bool            `json:"restrictUpdates,omitzero"`
	MergeQueue      bool            `json:"mergeQueue,omitzero"`
	MergeMethods    []string        `json:"mergeMethods,omitzero"` // rulesets only
	Other           []string        `json:"other,omitzero"`        // more ruleset types, such as CODE_SCANNING
}

// RequiredCheck names a check or status that must pass.
type RequiredCheck struct {
	Name string `json:"name"`
	App  string `json:"app,omitzero"` // the slug of the app that it is pinned to
}

// Issue is an issue.
type Issue struct {
	Number    int       `json:"number,omitzero"` // default: the next free one
	Title     string    `json:"title,omitzero"`
	Body      string    `json:"body,omitzero"`
	Author    string    `json:"author,omitzero"` // default alice
	State     string    `json:"state,omitzero"`  // default OPEN
	Labels    []string  `json:"labels,omitzero"`
	Assignees []string  `json:"assignees,omitzero"`
	Comments  []Comment `json:"comments,omitzero"`
	Events    []Event   `json:"events,omitzero"`
	CreatedAt time.Time `json:"createdAt,omitzero"` // default: a day before UpdatedAt
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // default: an hour ago
}

// Comment is a comment in a conversation or in a review thread.
type Comment struct {
	ID        int       `json:"id,omitzero"`
	Author    string    `json:"author,omitzero"` // default bob
	Body      string    `json:"body,omitzero"`
	Editor    string    `json:"editor,omitzero"`
	Minimized bool      `json:"minimized,omitzero"`
	Reactions []string  `json:"reactions,omitzero"`
	Severity  string    `json:"severity,omitzero"`  // Copilot's grade: HIGH, MEDIUM or LOW
	Review    int       `json:"review,omitzero"`    // the ID of the review that brought it
	CreatedAt time.Time `json:"createdAt,omitzero"` // by default comments follow each other
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

// Event is a timeline entry. Set one of Labeled, Unlabeled and ReferencedBy.
type Event struct {
	Labeled      string    `json:"labeled,omitzero"`
	Unlabeled    string    `json:"unlabeled,omitzero"`
	Requested    string    `json:"requested,omitzero"` // a reviewer's login, or a team as "acme/core"
	MarkedReady  bool      `json:"markedReady,omitzero"`
	Retargeted   bool      `json:"retargeted,omitzero"`
	ReferencedBy int       `json:"referencedBy,omitzero"` // an issue or pull request of the same repository
	Actor        string    `json:"actor,omitzero"`        // default bob
	CreatedAt    time.Time `json:"createdAt,omitzero"`
}
