package bench

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"sealift.dev/sealift/test/build"
)

var runs = flag.Int("runs", 3, "how often BenchmarkAgainstFloor runs each scenario each way")

// scenario is a load, and what is read from it.
type scenario struct {
	// nodes of 8 GPUs are in each of the two members.
	nodes int
	jobs  func() []*batchv1.Job
	// gap is the time between submissions. With none, they are sent as fast as they are taken.
	gap     time.Duration
	measure func(outcome) figures
	// compared is the figure whose ratio to the floor's is reported.
	compared string
}

// figures are by their unit, as a benchmark reports them.
type figures map[string]float64

func (f figures) String() string {
	var parts []string
	for _, unit := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, fmt.Sprintf("%.4g %s", f[unit], unit))
	}
	return strings.Join(parts, ", ")
}

const (
	contendedNodes = 4
	contendedRun   = 3 * time.Second
)

// BenchmarkAgainstFloor runs each scenario on fresh fleets: through Sealift, and with the same Jobs sent straight to the members.
func BenchmarkAgainstFloor(b *testing.B) {
	b.Run("Latency", scenario{nodes: 40, jobs: singles(60), gap: time.Second / 2, measure: latency, compared: "bound-ms"}.compare)
	b.Run("Burst", scenario{nodes: 40, jobs: singles(500), measure: burst, compared: "started/s"}.compare)
	b.Run("Contention", scenario{nodes: contendedNodes, jobs: mixedGangs, measure: contention, compared: "utilisation"}.compare)
}

// BenchmarkPacedFloor logs what the burst's Jobs cost the members alone at 15 a second, where their controllers batch less.
func BenchmarkPacedFloor(b *testing.B) {
	scenario{nodes: 40, gap: time.Second / 15}.run(b, straight, singles(500)())
}

// compare reports the median of each figure, and of the ratio within a run.
func (s scenario) compare(b *testing.B) {
	samples := map[string][]float64{}
	for range *runs {
		jobs := s.jobs()
		floor, ours := s.measure(s.run(b, straight, jobs)), s.measure(s.run(b, throughSealift, jobs))
		b.Logf("floor: %s; Sealift: %s", floor, ours)
		for unit, value := range floor {
			samples["floor-"+unit] = append(samples["floor-"+unit], value)
		}
		ours["x-floor"] = ours[s.compared] / floor[s.compared]
		for unit, value := range ours {
			samples[unit] = append(samples[unit], value)
		}
	}
	for unit, values := range samples {
		b.ReportMetric(median(values), unit)
	}
	b.ReportMetric(0, "ns/op")
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func singles(count int) func() []*batchv1.Job {
	return func() (jobs []*batchv1.Job) {
		for i := range count {
			jobs = append(jobs, build.Job(fmt.Sprint("single-", i), 1, build.GPUs(1), build.RunFor("1s")))
		}
		return jobs
	}
}

func mixedGangs() (jobs []*batchv1.Job) {
	for _, shape := range []struct{ count, pods, gpus int32 }{{60, 1, 1}, {24, 1, 4}, {24, 2, 8}, {12, 4, 8}} {
		for range shape.count {
			jobs = append(jobs, build.Job(fmt.Sprint("gang-", len(jobs)), shape.pods, build.GPUs(int(shape.gpus)), build.RunFor(contendedRun.String())))
		}
	}
	rand.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] }) //nolint:gosec // The order is no secret.
	return jobs
}

func latency(o outcome) figures {
	var waits []time.Duration
	for _, job := range o.jobs {
		waits = append(waits, job.bound.last.Sub(job.submitted))
	}
	return figures{"bound-ms": median(waits).Seconds() * 1000}
}

func burst(o outcome) figures {
	count := float64(len(o.jobs))
	read := figures{"started/s": count / o.until(func(job *passage) time.Time { return job.started.last }).Seconds()}
	if hub := o.hub; hub != nil {
		read["cpu-ms/job"], read["peak-MiB"], read["writes/job"] = hub.cpu.Seconds()*1000/count, hub.peakMiB, float64(hub.writes.Total())/count
		read["all-reported-s"], read["program-MiB"] = hub.reported.Sub(o.began).Seconds(), hub.programMiB
	}
	return read
}

func contention(o outcome) figures {
	var gpus, partly float64
	for _, job := range o.jobs {
		if gpus += float64(job.gpus); job.bound.last.Sub(job.bound.first) > 2*time.Second {
			partly++
		}
	}
	const capacity = 2 * contendedNodes * 8
	makespan := o.until(func(job *passage) time.Time { return job.ended.last })
	return figures{"utilisation": gpus * contendedRun.Seconds() / (capacity * makespan.Seconds()), "partly-bound": partly}
}
