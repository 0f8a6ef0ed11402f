package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"sealift.dev/sealift/test/soak/audit"
)

// tally counts what was done to the fleet.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[what]++
}

// figures says how much a run has put to the test.
func (r *run) figures(e audit.Evidence) string {
	crowded := slices.DeleteFunc(slices.Clone(e.Pods), func(pod audit.Pod) bool { return !pod.Crowded })
	counts := map[string]int{"jobs": len(e.Jobs), "pods": len(e.Pods), "pods that found their planned room taken": len(crowded)}
	maps.Copy(counts, r.tally.counts)
	attempts, first, moved := map[audit.Attempt]bool{}, map[string]string{}, map[string]bool{}
	for _, o := range e.Objects {
		if attempts[o.Attempt] = true; first[o.Job] == "" {
			first[o.Job] = o.Member
		} else if first[o.Job] != o.Member {
			moved[o.Job] = true
		}
	}
	counts["attempts"], counts["jobs that used two members or more"] = len(attempts), len(moved)
	for _, finishes := range audit.Finishes(e) {
		if finishes > 1 {
			counts["jobs that finished again, since the hub had given up the first attempt before it heard"]++
		}
	}
	var table strings.Builder
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&table, "%6d  %s\n", counts[what], what)
	}
	return table.String()
}
