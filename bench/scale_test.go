package bench

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// BenchmarkScale loads a hub with much of one thing, and with a tenth as much, on real API servers.
func BenchmarkScale(b *testing.B) {
	for _, dimension := range []struct {
		name string
		full int
		load func(*testing.B, int)
	}{{"Jobs", 10_000, manyJobs}, {"Nodes", 5000, manyNodes}, {"Members", 20, manyMembers}} {
		for _, size := range []int{dimension.full / 10, dimension.full} {
			b.Run(fmt.Sprint(dimension.name, "/", size), func(b *testing.B) { dimension.load(b, size) })
		}
	}
}

// manyJobs each take 6 of a node's 8 GPUs for an hour, so eight more run and these wait.
func manyJobs(b *testing.B, count int) {
	f := testfleet.New(b).Up(b, profiling+membersOf(4, members...))
	hub, empty := f.Client(b, "hub"), hubProcess(b, f)
	b.ReportMetric(liveHeapMiB(b, f), "heap-before-MiB")
	count += 2 * 4
	b.ReportMetric(timed(func() {
		inParallel(b, count, func(i int) error {
			name := fmt.Sprint("job-", i)
			return hub.Create(b.Context(), build.Wrapper(name, build.Job(name, 1, build.GPUs(6), build.RunFor("1h"))))
		})
		awaitRest(b, f)
	}).Seconds(), "taken-in-s")
	b.ReportMetric((hubProcess(b, f).cpu - empty.cpu).Seconds(), "cpu-s")
	var lists []time.Duration
	for range 5 {
		lists = append(lists, timed(func() {
			if rows := strings.Count(f.Must(b, "list", "--no-headers"), "\n"); rows != count {
				b.Fatalf("it lists %d", rows)
			}
		}))
	}
	report(b, "listed", lists)
	underLoad(b, f)

	b.ReportMetric(timed(func() {
		inParallel(b, count, func(i int) error { return hub.Delete(b.Context(), build.Wrapper(fmt.Sprint("job-", count-1-i))) })
		awaitRest(b, f)
	}).Seconds(), "deleted-s")
	b.ReportMetric(liveHeapMiB(b, f), "heap-after-MiB")
	if liveHeapMiB(b, f); *profiles != "" {
		testfleet.Check(b, keepProfile(b, f, "heap?gc=1", "heap"))
	}
	time.Sleep(30 * time.Second) // Go gives memory back bit by bit.
	b.ReportMetric(hubProcess(b, f).residentMiB, "resident-after-MiB")
}

func manyNodes(b *testing.B, count int) {
	f := testfleet.New(b).Up(b, profiling+"members: [{name: east}, {name: west}]")
	empty := hubProcess(b, f)
	for _, member := range members {
		addNodes(b, f, member, count/2)
	}
	awaitRest(b, f)
	b.ReportMetric((hubProcess(b, f).cpu - empty.cpu).Seconds(), "cpu-s")
	underLoad(b, f)
}

func manyMembers(b *testing.B, count int) {
	names := []string{"east"}
	for len(names) < count {
		names = append(names, fmt.Sprint("member-", len(names)))
	}
	f := testfleet.New(b).Up(b, profiling+membersOf(4, names...))
	awaitRest(b, f)
	before := hubProcess(b, f)
	time.Sleep(30 * time.Second)
	b.ReportMetric(100*(hubProcess(b, f).cpu-before.cpu).Seconds()/30, "idle-core-%")
	underLoad(b, f)
}

// underLoad reports the hub's memory, how soon an urgent job is bound, and how soon one is after the hub has been killed.
func underLoad(b *testing.B, f *testfleet.Fleet) {
	apply(b, f, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}")
	b.ReportMetric(hubProcess(b, f).peakMiB, "peak-MiB")
	b.ReportMetric(liveHeapMiB(b, f), "heap-MiB")
	var waits []time.Duration
	for i := range 5 {
		time.Sleep(time.Second)
		waits = append(waits, urgentJob(b, f, metav1.NamespaceDefault, fmt.Sprint("urgent-", i)))
	}
	report(b, "urgent", waits)
	testfleet.Check(b, syscall.Kill(f.PID(b, "hub"), syscall.SIGKILL))
	b.ReportMetric(urgentJob(b, f, metav1.NamespaceDefault, "after-restart").Seconds(), "restart-s")
}

// urgentJob times one pod of one GPU on east, from the first try at submitting it until it is bound.
func urgentJob(b *testing.B, f *testfleet.Fleet, namespace, name string) time.Duration {
	job, pods := build.Wrapper(name, build.Pod(name, build.GPUs(1), build.RunFor("1s"))), podsOf(b, f.Client(b, "east"), name)
	job.Namespace = namespace
	job.Labels, job.Annotations = map[string]string{sealiftv1alpha1.PriorityClassLabel: "urgent"}, map[string]string{sealiftv1alpha1.MembersAnnotation: "east"}
	began := time.Now()
	testfleet.Eventually(b, func() error { return client.IgnoreAlreadyExists(f.Client(b, "hub").Create(b.Context(), job)) })
	return until(b, pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }).Sub(began)
}

var heapInUse = regexp.MustCompile(`(?m)^# HeapAlloc = (\d+)$`)

// liveHeapMiB has the hub collect its garbage first.
func liveHeapMiB(b *testing.B, f *testfleet.Fleet) float64 {
	bytes, err := strconv.ParseFloat(heapInUse.FindStringSubmatch(f.HubPage(b, "/debug/pprof/heap?gc=1&debug=1"))[1], 64)
	testfleet.Check(b, err)
	return bytes / (1 << 20)
}

// BenchmarkFlood has one tenant submit 2,000 jobs for west as fast as they are taken, and times another's for east until they have all succeeded.
// Both have the same queue and the same priority.
func BenchmarkFlood(b *testing.B) {
	const count = 2000
	f := testfleet.New(b).Up(b, membersOf(40, members...))
	hub := f.Client(b, "hub")
	apply(b, f, "{apiVersion: v1, kind: Namespace, metadata: {name: calm}}\n---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 0}")
	time.Sleep(6 * time.Second)
	urgentJob(b, f, "calm", "first")
	var idle, meanwhile []time.Duration
	for i := range 5 {
		time.Sleep(time.Second)
		idle = append(idle, urgentJob(b, f, "calm", fmt.Sprint("idle-", i)))
	}

	var flood errgroup.Group
	flood.SetLimit(64)
	taken := make(chan error, 1)
	go func() {
		for i := range count {
			name := fmt.Sprint("flood-", i)
			job := build.Wrapper(name, build.Job(name, 1, build.GPUs(1), build.RunFor("1s")))
			job.Annotations = map[string]string{sealiftv1alpha1.MembersAnnotation: "west"}
			flood.Go(func() error { return hub.Create(b.Context(), job) })
		}
		taken <- flood.Wait()
	}()
	succeeded := fmt.Sprintf(`appwrapper_phase_total{namespace="default",phase=%q} %d`, workloadv1beta2.AppWrapperSucceeded, count)
	b.ReportMetric(timed(func() {
		for i := 0; !strings.Contains(f.HubPage(b, "/metrics"), succeeded); i++ {
			time.Sleep(2 * time.Second)
			meanwhile = append(meanwhile, urgentJob(b, f, "calm", fmt.Sprint("meanwhile-", i)))
		}
	}).Seconds(), "flood-s")
	testfleet.Check(b, <-taken)
	report(b, "idle", idle)
	report(b, "meanwhile", meanwhile)
}
