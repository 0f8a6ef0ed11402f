package bench

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/simulate"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/testfleet"
)

// BenchmarkUtilisation gives the mean over five seeds of 10,000 jobs, which ask for 1.2 times what examples/fleet.yaml can give.
func BenchmarkUtilisation(b *testing.B) {
	const seeds = 5
	text, err := os.ReadFile(filepath.Join(testfleet.Root(), "examples", "fleet.yaml"))
	testfleet.Check(b, err)
	f, err := fleet.Parse("fleet.yaml", text)
	testfleet.Check(b, err)
	for _, profile := range []simulate.Profile{simulate.Mixed, simulate.Hard} {
		for _, policy := range []simulate.Policy{simulate.Sealift, simulate.FCFS, simulate.FirstFit} {
			b.Run(string(profile)+"/"+string(policy), func(b *testing.B) {
				var utilisation, largest, all float64
				for seed := range uint64(seeds) {
					jobs := simulate.Generate(simulate.Recipe{Profile: profile, Seed: seed + 1, Jobs: 10_000, Load: 1.2, GPUs: simulate.GPUs(f), Queues: []string{"default"}})
					report, err := simulate.Run(b.Context(), simulate.Scenario{Fleet: f, Jobs: jobs, Policy: policy})
					testfleet.Check(b, err)
					utilisation, largest, all = utilisation+report.Utilisation, largest+report.Sizes[len(report.Sizes)-1].WaitP95, all+report.All.WaitMedian
				}
				b.ReportMetric(100*utilisation/seeds, "utilisation-%")
				b.ReportMetric(largest/seeds/3600, "largest-p95-wait-h")
				b.ReportMetric(all/seeds/3600, "median-wait-h")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// BenchmarkContentionBound simulates the contention scenario, for 101 shuffles. It shows what whole gangs could reach with
// no delay at all, and what a handover of some length leaves of that.
func BenchmarkContentionBound(b *testing.B) {
	f, err := fleet.Parse("fleet.yaml", []byte(membersOf(contendedNodes, members...)))
	testfleet.Check(b, err)
	for _, policy := range []simulate.Policy{simulate.Sealift, simulate.FirstFit} {
		for _, handover := range []time.Duration{0, 50 * time.Millisecond, 200 * time.Millisecond} {
			b.Run(string(policy)+"/"+handover.String(), func(b *testing.B) {
				var utilisations []float64
				for range 101 {
					var jobs []simulate.Job
					var gpus int32
					for i, job := range mixedGangs() {
						pods, each := *job.Spec.Parallelism, workload.TemplateRequest(&job.Spec.Template.Spec)[workload.GPU]
						jobs = append(jobs, simulate.Job{
							Name: job.Name, Queue: "default", Submit: time.Duration(i), Duration: contendedRun + handover, Pods: pods, GPUs: int32(each.Value()),
						})
						gpus += pods * jobs[i].GPUs
					}
					report, err := simulate.Run(b.Context(), simulate.Scenario{Fleet: f, Jobs: jobs, Policy: policy})
					testfleet.Check(b, err)
					utilisations = append(utilisations, float64(gpus)*contendedRun.Seconds()/(float64(report.GPUs)*report.Makespan))
				}
				b.ReportMetric(median(utilisations), "utilisation")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
