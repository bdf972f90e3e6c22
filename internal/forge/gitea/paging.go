package gitea

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// pageSize is Gitea's default limit on a page. A server may set a lower one.
const pageSize = 50

// maxPages ends a list that a server would never end.
const maxPages = 2000

var errEndless = errors.New("the list has too many pages")

// A page is part of a list. Total is -1 if the server did not count the list.
type page[T any] struct {
	items []T
	total int
}

// A pager reads the page with a number, counted from 1.
type pager[T any] func(number int) (page[T], error)

// route returns the pager for a route whose reply is an array.
func route[T any](ctx context.Context, c *Client, path string) pager[T] {
	return func(number int) (found page[T], err error) {
		found.total, err = c.getPage(ctx, path, number, &found.items)
		return found, err
	}
}

func (c *Client) getPage(ctx context.Context, path string, number int, answer any) (total int, err error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	header, err := c.call(ctx, http.MethodGet, fmt.Sprintf("%s%slimit=%d&page=%d", path, separator, pageSize, number), nil, answer)
	return totalIn(header), err
}

func totalIn(header http.Header) int {
	total, err := strconv.Atoi(header.Get("X-Total-Count"))
	if err != nil {
		return -1
	}
	return total
}

// pages yields the pages one after another. An error ends the list.
func (read pager[T]) pages() iter.Seq2[page[T], error] {
	return func(yield func(page[T], error) bool) {
		for number, seen := 1, 0; number <= maxPages; number++ {
			found, err := read(number)
			seen += len(found.items)
			if !yield(found, err) || err != nil || len(found.items) == 0 || found.total >= 0 && seen >= found.total {
				return
			}
		}
		yield(page[T]{}, errEndless)
	}
}

// all returns the whole list, or with an error a part of it. The first page
// shows the server's page size, and then the others are read at the same time.
// A page may be shorter than that, because Gitea hides some items after paging.
func (read pager[T]) all() ([]T, error) {
	first, err := read(1)
	if err != nil || first.total >= 0 && len(first.items) >= first.total {
		return first.items, err
	}
	if first.total < 0 {
		return read.until(first.items, 0)
	}
	size := max(len(first.items), 1)
	count := (first.total + size - 1) / size
	if count > maxPages {
		return first.items, errEndless
	}
	var numbers []int
	for number := 2; number <= count; number++ {
		numbers = append(numbers, number)
	}
	rest, err := each(numbers, func(number int) ([]T, error) {
		found, err := read(number)
		return found.items, err
	})
	return append(first.items, slices.Concat(rest...)...), err
}

// until reads on from the first page of a list that has no count. It stops at
// an empty page, once it has passed over as many as are allowed to be empty.
func (read pager[T]) until(first []T, allowedEmpty int) ([]T, error) {
	all, last := first, first
	for number := 2; number <= maxPages; number++ {
		if len(last) == 0 {
			if allowedEmpty == 0 {
				return all, nil
			}
			allowedEmpty--
		}
		found, err := read(number)
		if err != nil {
			return all, err
		}
		all, last = append(all, found.items...), found.items
	}
	return all, errEndless
}

// distinct drops the items that a change to the list has put on two pages.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
}

// mapped converts each item of a list.
func mapped[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
