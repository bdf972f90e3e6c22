package github

import (
	"errors"
	"strings"

	"pullgate/internal/forge"
)

func (p *payload) push() (forge.Event, error) {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	switch {
	case !isBranch || branch == "":
		return ignored("the push is not to a branch")
	case p.Deleted:
		return ignored("the push deletes its branch")
	}
	return forge.Event{Kind: forge.PushEvent, Branch: branch}, nil
}

func (p *payload) installation() (forge.Event, error) {
	if p.Installation.ID < 1 {
		return forge.Event{}, errors.New("it names no installation")
	}
	return forge.Event{Kind: forge.InstallationEvent}, nil
}
