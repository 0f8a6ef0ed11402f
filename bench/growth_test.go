package bench

import (
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// load is the size of a busyFleet.
type load struct{ members, nodes, backlog int }

// BenchmarkSchedulerGrowth gives the pure scheduler's costs at one load, with each part of it a tenth as
// large, and at 1,000 members. Times are of the processor, so other work on the machine hardly moves them.
func BenchmarkSchedulerGrowth(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, l := range []load{
		{20, 5_000, 10_000}, {20, 5_000, 1_000}, {20, 500, 10_000}, {2, 5_000, 10_000}, {2, 500, 1_000},
		{100, 5_000, 10_000}, {1_000, 5_000, 10_000}, {1_000, 50_000, 100_000},
	} {
		b.Run(fmt.Sprintf("members=%d/nodes=%d/waiting=%d", l.members, l.nodes, l.backlog), func(b *testing.B) {
			var f *busyFleet
			empty := liveHeap()
			b.ReportMetric(cpuTime(b, func() { f = newBusyFleet(l.members, l.nodes, l.backlog) }).Seconds(), "fill-s")
			b.ReportMetric(float64(liveHeap()-empty)/(1<<20), "live-MiB")
			b.ReportMetric(float64(cpuTime(b, func() { f.placement() }).Microseconds())/placements, "µs/job")
			if l.nodes >= 5_000 { // On a smaller fleet too few of them preempt.
				b.ReportMetric(cpuTime(b, func() { f.preemptions(b) }).Seconds()*1000/urgentGangs, "ms/urgent-job")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func liveHeap() uint64 {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

func cpuTime(b *testing.B, work func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	work()
	return used() - before
}
