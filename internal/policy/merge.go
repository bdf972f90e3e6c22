package policy

// Merge configures `pullgate merge` and automatic merging.
type Merge struct {
	// Label asks the server or the Action to merge a pull request once it passes the gate.
	Label string `yaml:"label"`
	// Method is how to merge. By default it is what the repository allows and prefers.
	Method MergeMethod `yaml:"method"`
	// DeleteBranch deletes the branch after an automatic merge.
	DeleteBranch bool `yaml:"delete_branch"`
}

// A MergeMethod is a way to merge.
type MergeMethod string

// Choices lists the methods. Only Gitea and Forgejo have the last two.
func (MergeMethod) Choices() []string {
	return []string{"merge", "squash", "rebase", "rebase-merge", "fast-forward-only"}
}
