package linear

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
)

type page[Node any] struct {
	Nodes    []Node
	PageInfo *struct {
		HasNextPage bool
		EndCursor   string
	}
}

// readAll returns every page of a list. If first is set, it is used as the first page. The query takes
// $after and calls its list "page", at the top or under "issue".
func readAll[Node any](ctx context.Context, c *Client, operation string, variables object, first *page[Node]) ([]Node, error) {
	var nodes []Node
	seen := map[string]bool{"": true}
	next := object{}
	maps.Copy(next, variables)
	for current := first; ; current = nil {
		if current == nil {
			data, err := read[struct {
				Page  *page[Node]
				Issue struct{ Page *page[Node] }
			}](ctx, c, operation, next)
			if err != nil {
				return nil, err
			}
			current = cmp.Or(data.Page, data.Issue.Page)
		}
		if current == nil || current.Nodes == nil || current.PageInfo == nil {
			return nil, missingPart("list")
		}
		nodes = append(nodes, current.Nodes...)
		if !current.PageInfo.HasNextPage {
			return nodes, nil
		}
		cursor := current.PageInfo.EndCursor
		if seen[cursor] {
			return nil, errors.New("a list from Linear has more pages, but no way to the next")
		}
		seen[cursor], next["after"] = true, cursor
	}
}

// cached is a list that is read on first use. A failure is not remembered.
type cached[Node any] struct {
	mutex  sync.Mutex
	loaded bool
	nodes  []Node
}

func (l *cached[Node]) get(ctx context.Context, c *Client, operation string) ([]Node, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.loaded {
		return l.nodes, nil
	}
	var err error
	l.nodes, err = readAll[Node](ctx, c, operation, nil, nil)
	l.loaded = err == nil
	return l.nodes, err
}
