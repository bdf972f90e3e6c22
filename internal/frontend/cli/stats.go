package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	statsjob "pullgate/internal/job/stats"
	"pullgate/internal/load"
)

func newStats(console *console) *cobra.Command {
	var period string
	var fromForge bool
	var limit int
	var command *cobra.Command
	command = readOnlyCommand(console, &cobra.Command{
		Use:   "stats",
		Short: "Show how often people merged despite a WAIT or a FIX",
		Long: `Count the pull requests that were merged in a period, and how many of them had the
verdict WAIT or FIX. It also shows which reasons were ignored most often.

The verdicts come from a journal that "pullgate ready" keeps on this machine.
Set PULLGATE_JOURNAL=off to keep no journal.

--from-forge reads the merged pull requests instead, so it covers the whole team.
It also lists each override, with who gave it and why. It counts how many review
findings were fixed, and how many were dismissed.

Exit status: 0. With --from-forge it is 8 if a pull request could not be read, or
if the period has more of them than --limit.`,
		Example: `  pullgate stats
  pullgate stats --since 12w
  pullgate stats --from-forge --since 30d
  pullgate stats --from-forge --jq '.overrides[] | [.pull.number, .by, .reason]'`,
	}, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		since, err := parseSince(period, time.Now())
		switch {
		case err != nil:
			return nil, exitError, err
		case limit < 1:
			return nil, exitError, fmt.Errorf("--limit must be at least 1, not %d", limit)
		case fromForge:
			return statsFromForge(ctx, loader, since, limit)
		case command.Flags().Changed("limit"):
			return nil, exitError, errors.New("--limit goes with --from-forge")
		}
		trend, err := statsjob.Run(ctx, loader, since)
		return trend, exitGood, err
	})
	command.Flags().StringVar(&period, "since", "7d", "the `start` of the period: a date, or an age such as 36h, 30d or 12w")
	command.Flags().BoolVar(&fromForge, "from-forge", false, "read the merged pull requests instead of the journal")
	command.Flags().IntVar(&limit, "limit", 500, "with --from-forge: read at most this `number` of the latest merges")
	return command
}

func statsFromForge(ctx context.Context, loader *load.Loader, since time.Time, limit int) (report, exitStatus, error) {
	record, err := statsjob.FromForge(ctx, loader, since, limit)
	if err == nil && !record.Complete {
		return record, exitWait, nil
	}
	return record, exitGood, err
}

func parseSince(text string, now time.Time) (time.Time, error) {
	if date, err := time.ParseInLocation(time.DateOnly, text, time.UTC); err == nil {
		return date, nil
	}
	for suffix, hours := range map[string]uint64{"h": 1, "d": 24, "w": 7 * 24} {
		if digits, ok := strings.CutSuffix(strings.ToLower(text), suffix); ok {
			if count, err := strconv.ParseUint(digits, 10, 13); err == nil {
				return now.Add(-time.Duration(count*hours) * time.Hour), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("--since takes a date such as 2026-01-31, or a time such as 36h, 30d or 12w, not %q", text)
}
