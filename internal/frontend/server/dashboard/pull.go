package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pullgate/internal/pr"
	"pullgate/internal/ready"
)

// A pullPage is all that is known of one pull request.
type pullPage struct {
	*Entry
	// Head, Next and Signals are the last result's, if there is one.
	Head    string
	Next    []ready.NextStep
	Signals []ready.Signal
}

func (s *site) pull(w http.ResponseWriter, r *http.Request) {
	page, err := s.findPull(r.Context(), r.PathValue("owner")+"/"+r.PathValue("name"), r.PathValue("number"))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.render(w, r, http.StatusNotFound, "problem", "No such open pull request", "It has been merged or closed, or the server has not heard of it yet.")
	case err != nil:
		s.fail(w, r, err)
	default:
		s.render(w, r, http.StatusOK, "pull", fmt.Sprintf("%s#%d", page.Repo, page.Number), page)
	}
}

func (s *site) findPull(ctx context.Context, repo, number string) (*pullPage, error) {
	entries, err := s.source.Entries(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(entries, func(entry Entry) bool {
		return strings.EqualFold(entry.Repo, repo) && strconv.Itoa(entry.Number) == number
	})
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	page := &pullPage{Entry: &entries[at]}
	stored, err := s.source.Result(ctx, page.Repo, page.Number)
	if errors.Is(err, fs.ErrNotExist) {
		return page, nil
	} else if err != nil {
		return nil, err
	}
	var result ready.Result
	if err := json.Unmarshal(stored, &result); err != nil {
		return nil, fmt.Errorf("the stored result is damaged: %w", err)
	}
	page.Head, page.Signals = pr.Short(result.Head), result.Signals
	if page.State() != unknown {
		page.Next = result.Next
	}
	order := []string{"fail", "pending", "advice", "pass", "skip"}
	slices.SortStableFunc(page.Signals, func(a, b ready.Signal) int {
		return cmp.Compare(slices.Index(order, gradeOf(a)), slices.Index(order, gradeOf(b)))
	})
	return page, nil
}

// gradeOf names a signal's status, telling a warning that waits from one that advises.
func gradeOf(signal ready.Signal) string {
	switch {
	case signal.Status == ready.Fail, isClear(signal):
		return strings.ToLower(string(signal.Status))
	case signal.Status == ready.Warn && !signal.Pending:
		return "advice"
	}
	return "pending"
}
