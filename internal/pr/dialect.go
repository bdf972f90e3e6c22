package pr

import "cmp"

// A Dialect is what a judge needs to know about the forge that holds a pull
// request. The zero Dialect is GitHub's, so a snapshot that names none reads as one from GitHub.
type Dialect struct {
	// Name is what messages call the forge, such as "Gitea".
	Name string `json:"name,omitempty"`
	// URL is the server's web address as the user configured it, with no final slash.
	URL string `json:"url,omitempty"`
}

// String returns the forge's name.
func (d Dialect) String() string { return cmp.Or(d.Name, "GitHub") }
