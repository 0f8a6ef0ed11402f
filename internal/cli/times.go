package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func addTimeoutFlag(command *cobra.Command, timeout *time.Duration) {
	command.Flags().DurationVar(timeout, "timeout", 0, "give up waiting after this long, such as 10m; 0 waits for ever")
}

var errTimeout = errors.New("timed out")

func within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, errTimeout)
}

// parseMoment gives zero for an empty text.
func parseMoment(flag, text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01"} {
		if when, err := time.Parse(layout, text); err == nil || text == "" {
			return when, nil
		}
	}
	ago, err := time.ParseDuration(text)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		ago, err = time.ParseDuration(days + "h")
		ago *= 24
	}
	if err != nil || ago < 0 {
		return time.Time{}, badFlag(flag, text, "must be a day such as 2026-12-01, a time such as 2026-12-01T09:00:00Z, or a while ago such as 10m or 7d")
	}
	return time.Now().Add(-ago), nil
}
