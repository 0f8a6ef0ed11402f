package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/workload"
)

// busyFleet is a scheduler with a full fleet and a backlog, both of which stay the same size.
//
// Members differ tenfold in size and have four types of node. Every node has a system pod, and
// one in ten has someone else's GPU pod. There are 20 queues, half with a guarantee, each of 10 users
// in 2 namespaces. Gangs come in 6 sizes and 3 ratios of CPU to GPU, and a quarter want one GPU model.
type busyFleet struct {
	*scheduler.Scheduler

	random  *rand.Rand
	now     time.Time
	next    int
	running []string
}

const queues, placements, urgentGangs = 20, 20_000, 200

func amounts(gpus, cpus int) corev1.ResourceList {
	return corev1.ResourceList{
		workload.GPU: *resource.NewQuantity(int64(gpus), resource.DecimalSI), corev1.ResourceCPU: *resource.NewQuantity(int64(cpus), resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(int64(cpus)<<32, resource.BinarySI),
	}
}

func newBusyFleet(members, nodes, backlog int) *busyFleet {
	f := &busyFleet{Scheduler: scheduler.New(), random: rand.New(rand.NewPCG(1, 2)), now: time.Unix(0, 0)} //nolint:gosec // It must be repeatable.
	f.BindsAtOnce = true
	f.SetPriority(scheduler.PriorityClass, "urgent", new(int32(1)))
	for i := range queues {
		spec := sealiftv1alpha1.QueueSpec{Weight: new(int32(1 + i%3))}
		if i%2 == 0 {
			spec.Quotas = []sealiftv1alpha1.Quota{{Guaranteed: corev1.ResourceList{workload.GPU: amounts(nodes/8, 0)[workload.GPU]}, Limit: corev1.ResourceList{workload.GPU: amounts(nodes, 0)[workload.GPU]}}}
		}
		f.SetQueue(strconv.Itoa(i), spec)
	}
	shares := 0
	for m := range members {
		shares += 1 + m%10
	}
	for m := range members {
		name := fmt.Sprint("member-", m)
		f.SetMember(scheduler.Member{Name: name})
		for i := range (nodes*(1+m%10) + shares/2) / shares {
			kind := []struct {
				model      string
				gpus, cpus int
			}{{"h100", 8, 96}, {"a100", 8, 64}, {"a100", 8, 96}, {"l4", 4, 48}}[(m+i%2)%4]
			node := scheduler.Node{Name: fmt.Sprint(name, "-", i), Allocatable: amounts(kind.gpus, kind.cpus), Ready: true}
			node.Labels, node.Allocatable[corev1.ResourcePods] = map[string]string{"model": kind.model, "rack": strconv.Itoa(i / 16)}, resource.MustParse("110")
			f.SetNode(name, node)
			f.SetPod(name, scheduler.Pod{UID: types.UID(node.Name), Node: node.Name, Request: amounts(f.random.IntN(10)/9, 1+f.random.IntN(3))})
		}
	}
	for range backlog {
		f.Submit(f.gang())
	}
	for f.refill() > 0 {
		continue
	}
	// Many gangs end and are replaced, so that the free room is scattered.
	for range len(f.running) / 4 {
		f.endOne()
		f.refill()
	}
	return f
}

func (f *busyFleet) gang() scheduler.Gang {
	f.next++
	id, queue, user := strconv.Itoa(f.next), f.random.IntN(queues), f.random.IntN(10)
	size := [][2]int{{1, 1}, {1, 1}, {1, 1}, {1, 2}, {1, 2}, {1, 4}, {1, 4}, {1, 8}, {2, 8}, {4, 8}}[f.random.IntN(10)]
	needs := &workv1alpha2.ComponentReplicaRequirements{ResourceRequest: amounts(size[1], size[1]*(3+2*f.random.IntN(3)))}
	if f.random.IntN(4) == 0 {
		needs.NodeClaim = &workv1alpha2.NodeClaim{NodeSelector: map[string]string{"model": "h100"}}
	}
	return scheduler.Gang{
		ID: id, Job: types.UID(id), Namespace: fmt.Sprint(queue, "-", user%2), Since: f.now, Sequence: int64(f.next),
		Sets:  []workv1alpha2.Component{{Replicas: int32(size[0]), ReplicaRequirements: needs}},
		Needs: sealiftv1alpha1.Needs{Standing: sealiftv1alpha1.Standing{Queue: strconv.Itoa(queue), User: strconv.Itoa(user)}},
	}
}

func (f *busyFleet) endOne() {
	at := f.random.IntN(len(f.running))
	f.Remove(f.running[at])
	f.running[at], f.running = f.running[len(f.running)-1], f.running[:len(f.running)-1]
	f.now = f.now.Add(time.Second)
}

// decide returns how many gangs it placed.
func (f *busyFleet) decide() (placed int) {
	for _, d := range f.Schedule(f.now) {
		if d.Eviction != nil {
			f.Remove(d.Gang)
		} else if d.Member != "" {
			f.running, placed = append(f.running, d.Gang), placed+1
		}
	}
	return placed
}

func (f *busyFleet) refill() int {
	placed := f.decide()
	for range placed {
		f.Submit(f.gang())
	}
	return placed
}

// placement is the time for each: a gang ends, and the scheduler fills its room. Submitting the replacements is not timed.
func (f *busyFleet) placement() time.Duration {
	var spent time.Duration
	placed := 0
	for placed < placements {
		began := time.Now()
		f.endOne()
		count := f.decide()
		spent, placed = spent+time.Since(began), placed+count
		for range count {
			f.Submit(f.gang())
		}
	}
	return spent / time.Duration(placed)
}

// preemptions times urgent gangs of 4 x 8 GPUs, each from its submission to its evictions.
func (f *busyFleet) preemptions(b *testing.B) []time.Duration {
	var samples []time.Duration
	for range urgentGangs {
		urgent := f.gang()
		urgent.Needs.PriorityClass, urgent.Sets[0].Replicas, urgent.Sets[0].ReplicaRequirements.ResourceRequest = "urgent", 4, amounts(8, 40)
		began := time.Now()
		f.Submit(urgent)
		decisions := f.Schedule(f.now)
		if spent := time.Since(began); slices.ContainsFunc(decisions, func(d scheduler.Decision) bool { return d.Eviction != nil }) {
			samples = append(samples, spent)
		}
		for _, d := range decisions {
			if d.Eviction != nil {
				f.Remove(d.Gang)
			}
		}
		f.refill()
	}
	if len(samples) < 100 {
		b.Fatalf("only %d urgent gangs preempted", len(samples))
	}
	slices.Sort(samples)
	return samples
}

// BenchmarkScheduler runs on one core, garbage collection included. The ratios are the large case's time over a smaller one's.
func BenchmarkScheduler(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	large := newBusyFleet(100, 50_000, 100_000)
	placement, preemptions := large.placement(), large.preemptions(b)
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	runtime.KeepAlive(large)
	median := preemptions[len(preemptions)/2]
	b.ReportMetric(1/placement.Seconds(), "placements/s")
	b.ReportMetric(median.Seconds()*1000, "preemption-median-ms")
	b.ReportMetric(preemptions[len(preemptions)*95/100].Seconds()*1000, "preemption-p95-ms")
	b.ReportMetric(preemptions[len(preemptions)-1].Seconds()*1000, "preemption-max-ms")
	b.ReportMetric(float64(memory.HeapAlloc>>20), "live-MiB")
	b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
	for name, size := range map[string][3]int{"members": {10, 5_000, 100_000}, "nodes": {100, 5_000, 100_000}, "backlog": {100, 50_000, 10_000}} {
		small := newBusyFleet(size[0], size[1], size[2])
		b.ReportMetric(float64(placement)/float64(small.placement()), "10x-"+name+"-placement-ratio")
		times := small.preemptions(b)
		b.ReportMetric(float64(median)/float64(times[len(times)/2]), "10x-"+name+"-preemption-ratio")
	}
	b.ReportMetric(0, "ns/op")
}
