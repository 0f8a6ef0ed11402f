package bench

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sealift.dev/sealift/test/testfleet"
)

// cpuShares is the processor time of each part of a fleet. The members' programs are added up by kind.
type cpuShares map[string]time.Duration

func readShares(b *testing.B, f *testfleet.Fleet) cpuShares {
	shares := cpuShares{}
	for _, p := range f.Processes(b) {
		name := p.Name
		if cluster, program, _ := strings.Cut(name, "/"); slices.Contains(members, cluster) {
			name = "members/" + program
		}
		shares[name] += footprintOf(b, p.PID).cpu
	}
	return shares
}

// perJob says where the time has gone since an earlier reading.
func (s cpuShares) perJob(earlier cpuShares, jobs int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, fmt.Sprintf("%s %.1f", name, (s[name]-earlier[name]).Seconds()*1000/float64(jobs)))
	}
	return "ms a job until the last pod's end: " + strings.Join(parts, ", ")
}
