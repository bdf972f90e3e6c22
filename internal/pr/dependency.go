package pr

// A Dependency is an issue or pull request that another pull request waits for.
type Dependency struct {
	// IssueRef is zero for one that the token may not see.
	IssueRef
	URL string `json:"url,omitempty"`
	// State is empty if the repository has nothing with that number.
	State State `json:"state,omitempty"`
}
