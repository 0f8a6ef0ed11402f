package hub

import "testing"

func TestTheHeapGrowsToItsFloorOrByTheLeastPercent(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, roots uint64
		want        int
	}{{0, 0, mostGCPercent}, {12 * mib, 6 * mib, 200}, {24 * mib, 0, 100}, {40 * mib, 6 * mib, leastGCPercent}, {4000 * mib, 50 * mib, leastGCPercent}} {
		if got := gcPercent(c.live, c.roots); got != c.want {
			t.Errorf("%d MiB live and %d of roots give %d%%; want %d%%", c.live/mib, c.roots/mib, got, c.want)
		}
	}
}
