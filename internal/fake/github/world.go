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

	Others []*Repo          `json:"others,omitempty"` // further repositories
	Tokens map[string]Token `json:"tokens,omitempty"` // beyond the built-in ones, by their text
	Faults Faults           `json:"faults,omitzero"`
	Now    time.Time        `json:"now,omitzero"` // stops the clock; by default it runs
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
	Name          string             `json:"name,omitempty"`          // default acme/shop
	DefaultBranch string             `json:"defaultBranch,omitempty"` // default main
	Files         map[string]string  `json:"files,omitempty"`         // the default branch's, by path
	Protection    Protection         `json:"protection,omitzero"`     // the default branch's
	Branches      map[string]*Branch `json:"branches,omitempty"`      // other branches; a base is created when named
	Pulls         []*Pull            `json:"pulls,omitempty"`
	Issues        []*Issue           `json:"issues,omitempty"`
	Labels        []string           `json:"labels,omitempty"`       // those in use are added
	MergeMethods  []string           `json:"mergeMethods,omitempty"` // default MERGE, SQUASH and REBASE
	// Permissions gives ADMIN, MAINTAIN, WRITE, TRIAGE, READ or NONE by login.
	// Everyone else may write, except the author of a fork's pull request.
	Permissions         map[string]string `json:"permissions,omitempty"`
	DeleteBranchOnMerge bool              `json:"deleteBranchOnMerge,omitempty"`
	ActionsMayApprove   bool              `json:"actionsMayApprove,omitempty"`
	NoCodeScanning      bool              `json:"noCodeScanning,omitempty"` // the alerts API answers 404

	git *gitStore
}

// Branch is a base branch other than the default one.
type Branch struct {
	Files      map[string]string `json:"files,omitempty"` // by default the same as the default branch's
	Protection Protection        `json:"protection,omitzero"`
}

// Protection holds both systems that guard a branch. They coexist.
type Protection struct {
	Ruleset *Rules `json:"ruleset,omitempty"`
	Classic *Rules `json:"classic,omitempty"`
}

// Rules is what one ruleset, or classic protection, demands.
type Rules struct {
	Checks          []RequiredCheck `json:"checks,omitempty"`
	UpToDate        bool            `json:"upToDate,omitempty"`
	Approvals       int             `json:"approvals,omitempty"`
	CodeOwners      bool            `json:"codeOwners,omitempty"`
	LastPush        bool            `json:"lastPush,omitempty"` // someone else must approve the last push
	DismissStale    bool            `json:"dismissStale,omitempty"`
	ResolveThreads  bool            `json:"resolveThreads,omitempty"`
	Signatures      bool            `json:"signatures,omitempty"`
	LinearHistory   bool            `json:"linearHistory,omitempty"`
	RestrictUpdates bool            `json:"restrictUpdates,omitempty"`
	MergeQueue      bool            `json:"mergeQueue,omitempty"`
	MergeMethods    []string        `json:"mergeMethods,omitempty"` // rulesets only
	Other           []string        `json:"other,omitempty"`        // more ruleset types, such as CODE_SCANNING
}

// RequiredCheck names a check or status that must pass.
type RequiredCheck struct {
	Name string `json:"name"`
	App  string `json:"app,omitempty"` // the slug of the app that it is pinned to
}

// Issue is an issue.
type Issue struct {
	Number    int       `json:"number,omitempty"` // default: the next free one
	Title     string    `json:"title,omitempty"`
	Body      string    `json:"body,omitempty"`
	Author    string    `json:"author,omitempty"` // default alice
	State     string    `json:"state,omitempty"`  // default OPEN
	Labels    []string  `json:"labels,omitempty"`
	Assignees []string  `json:"assignees,omitempty"`
	Comments  []Comment `json:"comments,omitempty"`
	Events    []Event   `json:"events,omitempty"`
	CreatedAt time.Time `json:"createdAt,omitzero"` // default: a day before UpdatedAt
	UpdatedAt time.Time `json:"updatedAt,omitzero"` // default: an hour ago
}

// Comment is a comment in a conversation or in a review thread.
type Comment struct {
	ID        int       `json:"id,omitempty"`
	Author    string    `json:"author,omitempty"` // default bob
	Body      string    `json:"body,omitempty"`
	Editor    string    `json:"editor,omitempty"`
	Minimized bool      `json:"minimized,omitempty"`
	Severity  string    `json:"severity,omitempty"` // Copilot's grade: HIGH, MEDIUM or LOW
	Review    int       `json:"review,omitempty"`   // the ID of the review that brought it
	CreatedAt time.Time `json:"createdAt,omitzero"` // by default comments follow each other
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

// Event is a timeline entry. Set one of Labeled, Unlabeled and ReferencedBy.
type Event struct {
	Labeled      string    `json:"labeled,omitempty"`
	Unlabeled    string    `json:"unlabeled,omitempty"`
	ReferencedBy int       `json:"referencedBy,omitempty"` // an issue or pull request of the same repository
	Actor        string    `json:"actor,omitempty"`        // default bob
	CreatedAt    time.Time `json:"createdAt,omitzero"`
}
