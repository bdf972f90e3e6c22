package graphql

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
)

const cursorPrefix = "cursor:"

// Connection returns the page of items that the arguments first, last, after
// and before select, as an [Object] with nodes, edges, pageInfo and totalCount.
// Only the items on the page go through node. A bad cursor gives an [Error].
func Connection[Item, Node any](args Args, items []Item, node func(Item) Node) any {
	start, end, err := window(args, len(items))
	if err != nil {
		return err
	}
	nodes := make([]any, 0, end-start)
	for _, item := range items[start:end] {
		nodes = append(nodes, node(item))
	}
	pageInfo := Object{"hasNextPage": end < len(items), "hasPreviousPage": start > 0, "startCursor": nil, "endCursor": nil}
	if start < end {
		pageInfo["startCursor"], pageInfo["endCursor"] = cursor(start), cursor(end-1)
	}
	edges := func() any {
		edges := make([]Object, len(nodes))
		for i, node := range nodes {
			edges[i] = Object{"node": node, "cursor": cursor(start + i)}
		}
		return edges
	}
	return Object{"nodes": nodes, "edges": edges, "pageInfo": pageInfo, "totalCount": len(items)}
}

func window(args Args, total int) (start, end int, err error) {
	end = total
	if args.String("after") != "" {
		if start, err = position(args.String("after")); err != nil {
			return 0, 0, err
		}
		start = min(start+1, total)
	}
	if args.String("before") != "" {
		if end, err = position(args.String("before")); err != nil {
			return 0, 0, err
		}
		end = max(start, min(end, total))
	}
	if args.Has("first") {
		end = min(end, start+max(0, args.Int("first")))
	}
	if args.Has("last") {
		start = max(start, end-max(0, args.Int("last")))
	}
	return start, end, nil
}

func cursor(index int) string {
	return base64.StdEncoding.EncodeToString([]byte(cursorPrefix + strconv.Itoa(index)))
}

func position(cursor string) (int, error) {
	decoded, _ := base64.StdEncoding.DecodeString(cursor)
	digits, ours := strings.CutPrefix(string(decoded), cursorPrefix)
	index, err := strconv.Atoi(digits)
	if !ours || err != nil || index < 0 {
		return 0, Error{Type: "INVALID_CURSOR_ARGUMENTS", Message: fmt.Sprintf("`%s` does not appear to be a valid cursor.", cursor)}
	}
	return index, nil
}
