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
	// Back is the address of the list that led here.
	Back string
	// Notices say why it may be out of date.
	Notices []string
	// Commit, Next and Signals are the last result's, if there is one.
	Commit  string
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
		page.Back = parseFilter(r.URL.Query()).with(byPage, r.URL.Query().Get(byPage))
		s.render(w, r, http.StatusOK, "pull", fmt.Sprintf("%s#%d", page.Repo, page.Number), page)
	}
}

func (s *site) findPull(ctx context.Context, repo, number string) (*pullPage, error) {
	listing, err := s.listing(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(listing.Entries, func(entry Entry) bool {
		return strings.EqualFold(entry.Repo, repo) && strconv.Itoa(entry.Number) == number
	})
	if at < 0 {
		return nil, fs.ErrNotExist
	}
	page := &pullPage{Entry: &listing.Entries[at]}
	if page.Outdated || !page.Judged() {
		page.Notices = newBanner(listing).Notices
	}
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
	page.Commit, page.Signals = pr.Short(result.Head), result.Signals
	if page.State() != unknown && !page.Outdated && page.HeldBy == 0 {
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
