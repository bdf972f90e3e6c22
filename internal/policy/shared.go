package policy

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

// The organisation's policy is this file, on the default branch of this repository.
const (
	OrganisationRepo = ".github"
	OrganisationPath = "pullgate.yml"
)

// The limits on the shared files of one policy.
const (
	maxChain  = 5
	maxShared = 25
)

// ErrOffline is why a shared file is missing where there is no forge to read it from.
var ErrOffline = errors.New("there is no forge to read it from")

// A Ref names a shared file: a policy in a repository on the same server.
type Ref struct {
	// Owner and Repo are in lower case.
	Owner, Repo string
	Path        string
	// Revision is a branch, a tag or a commit. It is "" for the default branch.
	Revision string
}

// OrganisationRef names the policy of all an owner's repositories.
func OrganisationRef(owner string) Ref {
	return Ref{Owner: strings.ToLower(owner), Repo: OrganisationRepo, Path: OrganisationPath}
}

// An "@" that starts a file's or a folder's name is part of the path.
var refPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w[\w.-]*)/(\.?[\w-][\w.-]*):/?((?:@?[^/@:\pC]+/)*@?[^/@:\pC]+)(?:@(\w[\w.+@/-]*))?$`)
})

// ParseRef reads OWNER/REPO:PATH[@REF].
func ParseRef(text string) (Ref, bool) {
	parts := refPattern().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Ref{}, false
	}
	ref := Ref{Owner: strings.ToLower(parts[1]), Repo: strings.ToLower(parts[2]), Path: strings.TrimPrefix(parts[3], "./"), Revision: parts[4]}
	if ref.Revision == "HEAD" {
		ref.Revision = ""
	}
	return ref, fs.ValidPath(ref.Path) && !strings.Contains(ref.Revision, "..")
}

// String returns the form that [ParseRef] reads.
func (r Ref) String() string {
	return strings.TrimSuffix(r.Owner+"/"+r.Repo+":"+r.Path+"@"+r.Revision, "@")
}

// In reports whether the file is in a repository, given as "owner/name".
func (r Ref) In(repo string) bool { return strings.EqualFold(r.Owner+"/"+r.Repo, repo) }

// Resolve returns the sources with the shared files that they extend, which it gets from read.
// With an error, they hold the files that were read until then.
func (s Sources) Resolve(read func(Ref) (string, error)) (Sources, error) {
	shared := map[string]string{}
	_, err := readLayers(s, shipped(), func(ref Ref) (string, error) {
		text, err := read(ref)
		if err == nil {
			shared[ref.String()] = text
		}
		return text, err
	})
	s.Shared = shared
	return s, err
}

// Offline returns the sources with each shared file taken as empty. Use it only to look for
// mistakes in the other files: the policy that it gives may be laxer than the real one.
func (s Sources) Offline() Sources {
	s, _ = s.Resolve(func(Ref) (string, error) { return "", nil }) // Load reports the same error.
	return s
}

func (s Sources) storedFile(ref Ref) (string, error) {
	if text, ok := s.Shared[ref.String()]; ok {
		return text, nil
	}
	return "", ErrOffline
}
