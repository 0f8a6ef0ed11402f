package local

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

const stopWithin = 30*time.Second + runnerPatience

// Down stops the fleet and returns once its last process has gone. With purge it deletes the fleet's data too.
func (h Home) Down(ctx context.Context, purge bool) error {
	if !h.Exists() {
		return nil
	}
	turn, err := lock(ctx, string(h), os.O_RDONLY)
	if err != nil {
		return err
	}
	defer turn.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		text, _ := os.ReadFile(h.state(supervisorLock))
		if pid, _ := strconv.Atoi(string(text)); pid > 0 && h.Running() {
			_ = syscall.Kill(pid, signal) // The wait shows whether it worked.
		}
		if err = h.awaitEmpty(ctx, stopWithin); err == nil || ctx.Err() != nil {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("some of the fleet's processes have not stopped: %w", err)
	}
	if purge {
		return h.purge()
	}
	return nil
}
