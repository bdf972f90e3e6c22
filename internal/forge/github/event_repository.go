package github

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"pullgate/internal/forge"
	"pullgate/internal/pr"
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

func (p *payload) dispatch() (forge.Event, error) {
	event := forge.Event{Kind: forge.ManualEvent, Inputs: map[string]string{}}
	for name, value := range p.Inputs {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value) // A number or a boolean.
		}
		event.Inputs[name] = strings.TrimSpace(text)
	}
	if text := event.Inputs["pr_number"]; text != "" {
		number, err := pr.ParseNumber(text)
		if err != nil {
			return forge.Event{}, fmt.Errorf("pr_number: %w", err)
		}
		event.Pulls = []int{number}
	}
	return event, nil
}
