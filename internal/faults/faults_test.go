package faults

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	seeds   = flag.Uint64("seeds", 500, "how many seeds to run")
	oneSeed = flag.Int64("seed", -1, "run this seed alone, and print its trace")
)

// tally sums many runs up.
type tally struct {
	mu     sync.Mutex
	counts map[event]int
	steps  int
}

// add prints each seed that fails, and the trace of the first.
func (all *tally) add(t *testing.T, seed uint64) {
	s := simulate(seed, sabotage{}, false)
	all.mu.Lock()
	defer all.mu.Unlock()
	for e, count := range s.counts {
		all.counts[e] += count
	}
	if all.steps += s.steps; s.broken == nil {
		return
	}
	if !t.Failed() {
		t.Logf("\"go test ./internal/faults -run Promises -seed %d\" replays this:\n%s", seed, simulate(seed, sabotage{}, true).trace)
	}
	t.Errorf("seed %d: %s", seed, s.broken)
}

func TestMain(m *testing.M) {
	// A run keeps next to nothing, so at the usual pace the collector would never rest.
	debug.SetGCPercent(1000)
	m.Run()
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	if *oneSeed >= 0 {
		s := simulate(uint64(*oneSeed), sabotage{}, true)
		if t.Logf("seed %d:\n%s", *oneSeed, s.trace); s.broken != nil {
			t.Error(s.broken)
		}
		return
	}
	all, workers := tally{counts: map[event]int{}}, uint64(runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			for seed := first; seed < *seeds; seed += workers {
				all.add(t, seed)
			}
		})
	}
	group.Wait()

	var table strings.Builder
	for _, e := range slices.Concat(wireFaults, fleetFaults, outcomes) {
		if fmt.Fprintf(&table, "%10d  %s\n", all.counts[e], e); all.counts[e] == 0 {
			t.Errorf("in %d seeds it never happens that %s", *seeds, e)
		}
	}
	t.Logf("%d seeds, %d steps:\n%s", *seeds, all.steps, &table)
}

func TestASeedReplaysExactly(t *testing.T) {
	traces := map[string]bool{}
	const replayed = 40
	for seed := range uint64(replayed) {
		first, again, untraced := simulate(seed, sabotage{}, true), simulate(seed, sabotage{}, true), simulate(seed, sabotage{}, false)
		if diff := cmp.Diff(first.trace.String(), again.trace.String()); diff != "" {
			t.Fatalf("seed %d ran in two ways:\n%s", seed, diff)
		}
		if first.steps != untraced.steps || !maps.Equal(first.counts, untraced.counts) {
			t.Fatalf("seed %d takes %d steps with a trace, and %d without", seed, first.steps, untraced.steps)
		}
		traces[first.trace.String()] = true
	}
	if len(traces) != replayed {
		t.Errorf("%d seeds gave only %d different runs", replayed, len(traces))
	}
}
