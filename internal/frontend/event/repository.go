package event

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pullgate/internal/pr"
)

func (p *payload) push() (Event, error) {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	switch {
	case !isBranch || branch == "":
		return ignored("the push is not to a branch")
	case p.Deleted:
		return ignored("the push deletes its branch")
	}
	return Event{Kind: Push, BaseBranch: branch}, nil
}

func (p *payload) installation() (Event, error) {
	if p.Installation.ID < 1 {
		return Event{}, errors.New("it names no installation")
	}
	added, removed := p.Added, p.Removed
	switch p.Action {
	case "created", "unsuspend", "new_permissions_accepted":
		added = p.Repositories
	case "deleted", "suspend":
		removed = p.Repositories
	}
	gained, errGained := repos(added)
	lost, errLost := repos(removed)
	return Event{Kind: Installation, Added: gained, Removed: lost}, errors.Join(errGained, errLost)
}

func repos(listed []repository) ([]pr.Repo, error) {
	var named []pr.Repo
	for _, each := range listed {
		repo, err := each.repo()
		if err != nil {
			return nil, err
		}
		named = append(named, repo)
	}
	return named, nil
}

func (p *payload) dispatch() (Event, error) {
	event := Event{Kind: Dispatch, Inputs: map[string]string{}}
	for name, value := range p.Inputs {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value) // A number or a boolean.
		}
		event.Inputs[name] = strings.TrimSpace(text)
	}
	if text := event.Inputs["pr_number"]; text != "" {
		number, err := ParseNumber(text)
		if err != nil {
			return Event{}, fmt.Errorf("pr_number: %w", err)
		}
		event.Pulls = []int{number}
	}
	return event, nil
}

// ParseNumber reads 123 or #123, and no name that could lead to another repository.
func ParseNumber(text string) (int, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 31)
	if err != nil || number == 0 {
		return 0, fmt.Errorf("%q is not a pull request's number", text)
	}
	return int(number), nil
}
