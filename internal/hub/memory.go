package hub

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGCPercent is low because most of a large hub's heap is caches, which Go's default would double.
	leastGCPercent = 40
	// smallHeap is how far any heap may grow between collections. At that percentage alone, a busy hub with few jobs would never stop collecting.
	smallHeap = 48 << 20
	// mostGCPercent bounds that for a heap that is nearly empty.
	mostGCPercent = 300
)

// PaceCollector sets the garbage collector's pace after each collection, for as long as the process lives.
func PaceCollector() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(gcPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()+samples[2].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { PaceCollector() }, struct{}{})
}

// gcPercent is a share of the live heap and of the roots, which are the stacks and the globals.
func gcPercent(live, roots uint64) int {
	spare := smallHeap - min(live, smallHeap)
	return int(min(max(100*spare/max(live+roots, 1), leastGCPercent), mostGCPercent))
}
