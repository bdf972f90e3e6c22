package cli

import (
	"context"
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
	command := readOnlyCommand(console, &cobra.Command{
		Use:   "stats",
		Short: "Show how often merges went over a WAIT or a FIX",
		Long: `Count the pull requests merged in a period, how many were merged over a WAIT
or a FIX, and which signals were overridden most.

The verdicts come from a journal that "pullgate ready" keeps on this machine.
PULLGATE_JOURNAL=off turns it off.`,
		Example: `  pullgate stats
  pullgate stats --since 12w`,
	}, func(ctx context.Context, loader *load.Loader) (report, exitStatus, error) {
		since, err := parseSince(period, time.Now())
		if err != nil {
			return nil, exitError, err
		}
		trend, err := statsjob.Run(ctx, loader, since)
		return trend, exitGood, err
	})
	command.Flags().StringVar(&period, "since", "7d", "the `start` of the period: a date, or such as 36h, 30d or 12w ago")
	return command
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
