// Package soak runs many jobs on a local fleet while its parts fail, and has package audit judge what became of them.
// The tests that need a fleet take minutes, and run only with -soak.
package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

var (
	enabled  = flag.Bool("soak", false, "run the tests that need a fleet")
	jobCount = flag.Int("jobs", 1000, "how many jobs the soak submits")
	seed     = flag.Uint64("seed", 1, "what the jobs and the order of the faults are drawn from")
	logsDir  = flag.String("logs", "", "a folder to copy the fleet's logs to")
)

func needsFleet(t *testing.T) {
	if !*enabled {
		t.Skip(`it takes minutes; "make soak" runs it`)
	}
}

// dice gives each part of a run numbers of its own, so that a seed means the same however the parts interleave.
func dice(part uint64) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, part)) //nolint:gosec // It must be repeatable.
}

func TestSoak(t *testing.T) {
	needsFleet(t)
	f := testfleet.New(t)
	if *logsDir != "" {
		t.Cleanup(func() { testfleet.Check(t, os.CopyFS(*logsDir, os.DirFS(filepath.Join(f.Home, "logs")))) })
	}
	r := start(t, f)
	r.startSecondHub()
	r.logf("%d jobs from seed %d", *jobCount, *seed)

	parts, ctx := errgroup.WithContext(t.Context())
	storm, calm := context.WithCancel(ctx)
	parts.Go(func() error {
		defer calm()
		return r.submit(ctx, dice(1), mix(dice(0), *jobCount))
	})
	parts.Go(func() error { return r.editSettings(ctx, storm, dice(2)) })
	parts.Go(func() error { return r.inflict(ctx, storm, dice(3), serverFaults, 25*time.Second) })
	parts.Go(func() error { return r.inflict(ctx, storm, dice(4), memberFaults, 40*time.Second) })
	parts.Go(func() error { return r.inflict(ctx, storm, dice(5), nodeFaults, 40*time.Second) })
	r.check(parts.Wait())
	r.logf("the faults have stopped, with %d jobs open", r.open())

	evidence := r.settle()
	r.logf("the run has ended\n%s", r.figures(evidence))
	for _, violation := range audit.AtEnd(evidence) {
		t.Error(violation)
	}
}
