package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"sealift.dev/sealift/test/testfleet"
)

var profiles = flag.String("profiles", "", "a folder for the hub's CPU and heap profiles from BenchmarkAgainstFloor and BenchmarkScale/Jobs")

// profiling is the line of a fleet file that makes its hub serve them.
const profiling = "hub: {profiling: true}\n"

// hubCost is what a scenario cost "sealift hub" and its API server.
type hubCost struct {
	footprint

	writes testfleet.Writes
	// reported is when the last wrapper had succeeded, to within a second.
	reported time.Time
}

// hubMeter holds the counters from before a scenario.
type hubMeter struct {
	fleet   *testfleet.Fleet
	jobs    int
	cpu     time.Duration
	writes  testfleet.Writes
	profile chan error
}

func meterHub(b *testing.B, f *testfleet.Fleet, jobs int) *hubMeter {
	m := &hubMeter{fleet: f, jobs: jobs, writes: f.WritesAndReviews(b), cpu: hubProcess(b, f).cpu, profile: make(chan error, 1)}
	if *profiles != "" {
		go func() { m.profile <- keepProfile(b, f, "profile?seconds=30", "cpu") }()
	}
	return m
}

// await counts until every wrapper has succeeded and the hub has fallen quiet, so that no work is left out by being put off.
func (m *hubMeter) await(b *testing.B) *hubCost {
	succeeded := fmt.Sprintf(`appwrapper_phase_total{namespace="default",phase="Succeeded"} %d`+"\n", m.jobs)
	for deadline := time.Now().Add(testfleet.Patience); !strings.Contains(m.fleet.HubPage(b, "/metrics"), succeeded); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			b.Fatal("gave up waiting for the wrappers to succeed")
		}
	}
	cost := &hubCost{reported: time.Now()}
	for counted := -1; counted != cost.writes.Total(); {
		time.Sleep(3 * time.Second)
		counted, cost.writes = cost.writes.Total(), m.fleet.WritesAndReviews(b).Since(m.writes)
	}
	cost.footprint = hubProcess(b, m.fleet)
	cost.cpu -= m.cpu
	if b.Log(cost.writes); *profiles != "" {
		testfleet.Check(b, <-m.profile)
		testfleet.Check(b, keepProfile(b, m.fleet, "heap?gc=1", "heap"))
	}
	return cost
}

func keepProfile(b *testing.B, f *testfleet.Fleet, page, name string) error {
	return os.WriteFile(filepath.Join(*profiles, filepath.Base(b.Name())+"."+name), []byte(f.HubPage(b, "/debug/pprof/"+page)), 0o600)
}

// footprint is what Linux says of a process.
type footprint struct {
	cpu                  time.Duration
	residentMiB, peakMiB float64
	// programMiB is the part of either that is the program's own file, which the kernel can drop and share.
	programMiB float64
}

func hubProcess(b *testing.B, f *testfleet.Fleet) footprint { return footprintOf(b, f.PID(b, "hub")) }

func footprintOf(b *testing.B, pid int) footprint {
	process, err := procfs.NewProc(pid)
	testfleet.Check(b, err)
	stat, err := process.Stat()
	testfleet.Check(b, err)
	status, err := process.NewStatus()
	testfleet.Check(b, err)
	mib := func(bytes uint64) float64 { return float64(bytes) / (1 << 20) }
	return footprint{time.Duration(stat.CPUTime() * float64(time.Second)), mib(status.VmRSS), mib(status.VmHWM), mib(status.RssFile)}
}
