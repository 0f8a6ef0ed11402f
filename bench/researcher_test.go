package bench

import (
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/testfleet"
)

func timed(run func()) time.Duration {
	began := time.Now()
	run()
	return time.Since(began)
}

// BenchmarkLargeArray times the whole command for 10,000 indexes, and counts the wrappers that they have while none can start.
func BenchmarkLargeArray(b *testing.B) {
	f := testfleet.New(b).Up(b, twoMembers(b))
	apply(b, f, "{apiVersion: sealift.dev/v1alpha1, kind: Queue, metadata: {name: paused}, spec: {paused: true}}")
	time.Sleep(5 * time.Second)
	var times []time.Duration
	for range 5 {
		times = append(times, timed(func() {
			f.Must(b, "run", "--array", "0-9999", "--queue", "paused", "--gpus", "1", "--image", "trainer", "--detach", "--", "train")
		}))
		time.Sleep(2 * time.Second)
	}
	var jobs workloadv1beta2.AppWrapperList
	testfleet.Check(b, f.Client(b, "hub").List(b.Context(), &jobs))
	report(b, "submitted", times)
	b.ReportMetric(float64(len(jobs.Items))/5, "wrappers-each")
}

// BenchmarkUsageError runs five jobs of a minute, kills the hub under them, deletes them, and gives how far each one's usage is from a minute.
func BenchmarkUsageError(b *testing.B) {
	const count = 5
	f := testfleet.New(b).Up(b, twoMembers(b))
	for i := range count {
		f.Must(b, "run", "--as", fmt.Sprint("user-", i), "--as-group", "system:masters", "--gpus", "1", "--image", "sealift.dev/host", "--detach", "--", "sleep", "60")
		time.Sleep(1200 * time.Millisecond)
	}
	testfleet.Check(b, syscall.Kill(f.PID(b, "hub"), syscall.SIGKILL))
	f.Must(b, "wait", "--all")
	f.Must(b, "delete", "--all")
	rows, err := csv.NewReader(strings.NewReader(f.Must(b, "usage", "--by", "user", "-o", "csv"))).ReadAll()
	if err != nil || len(rows) != count+1 {
		b.Fatal(rows, err)
	}
	var sum, worst float64
	for _, row := range rows[1:] {
		hours, err := strconv.ParseFloat(row[1], 64)
		testfleet.Check(b, err)
		sum, worst = sum+hours*60-1, max(worst, math.Abs(hours*60-1))
	}
	b.ReportMetric(100*sum/count, "mean-error-%")
	b.ReportMetric(100*worst, "worst-error-%")
	b.ReportMetric(0, "ns/op")
}
