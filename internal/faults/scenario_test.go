package faults

import (
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/build"
)

const (
	retryLimit = 1
	urgent     = "urgent"
)

type queue struct {
	name string
	// limit is in GPUs; zero for none.
	limit int
	spec  sealiftv1alpha1.QueueSpec
}

// order is what a user asks for: one Job.
type order struct {
	name, queue   string
	pods, gpus    int
	mode          sealiftv1alpha1.FailoverMode
	urgent, timed bool
}

// job is an order, and the truth about what has come of it.
type job struct {
	order
	*submission

	runFor time.Duration
	runs   []*run
	// recorded is the last attempt that is on record as ended, and outcome the record that ended the job.
	recorded int32
	outcome  *sealiftv1alpha1.Attempt
	// evicted has the attempts that the scheduler has told to leave.
	evicted []int32
	deleted bool

	decoded   *binding.Gang
	described lifecycle.Binding
}

func (w *world) job(name string) *job {
	return w.jobs[slices.IndexFunc(w.jobs, func(j *job) bool { return j.name == name })]
}

func (w *world) member(name string) *member {
	return w.members[slices.IndexFunc(w.members, func(m *member) bool { return m.name == name })]
}

func (w *world) queue(name string) *queue {
	return w.queues[slices.IndexFunc(w.queues, func(q *queue) bool { return q.name == name })]
}

// drawScenario makes a fleet so small that its few jobs fight over it.
func (w *world) drawScenario() {
	w.collects, w.rushed = w.chance(0.5), w.chance(0.3)
	for _, name := range []string{"east", "west", "south"}[:pick(w.dice, 2, 2, 3)] {
		w.addMember(name)
	}
	for _, name := range []string{"a", "b"} {
		q, quota := &queue{name: name, limit: pick(w.dice, 0, 0, 16)}, sealiftv1alpha1.Quota{}
		guarantee := pick(w.dice, 0, 8, 16)
		if quota.Guaranteed = gpus(guarantee); q.limit > 0 {
			quota.Limit = gpus(q.limit)
		}
		q.spec = sealiftv1alpha1.QueueSpec{Quotas: []sealiftv1alpha1.Quota{quota}, Backfill: w.chance(0.5)}
		w.queues = append(w.queues, q)
		w.tell("queue %s: guarantee %d, limit %d, backfill %t", name, guarantee, q.limit, q.spec.Backfill)
	}
	for _, name := range []string{"ada", "bert", "clip", "dino", "elmo"}[:pick(w.dice, 2, 3, 3, 5)] {
		size := pick(w.dice, [2]int{1, 4}, [2]int{1, 8}, [2]int{2, 4}, [2]int{2, 4}, [2]int{2, 8}, [2]int{3, 2}, [2]int{3, 4})
		j := &job{runFor: w.between(time.Second, pick(w.dice, 5*time.Second, 50*time.Second, 50*time.Second)), order: order{
			name: name, queue: pick(w.dice, "a", "a", "b"), pods: size[0], gpus: size[1], urgent: w.chance(0.4), timed: w.chance(0.2),
			mode: pick(w.dice, sealiftv1alpha1.FailoverRestart, sealiftv1alpha1.FailoverRestart, sealiftv1alpha1.FailoverExclusive, sealiftv1alpha1.FailoverExclusive, sealiftv1alpha1.FailoverNever),
		}}
		j.submission = j.write()
		w.jobs = append(w.jobs, j)
		w.tell("job %+v runs for %.1fs", j.order, j.runFor.Seconds())
		w.after(w.between(0, pick(w.dice, time.Second, stormLasts/2)), func() { _ = w.wrappers.create(name, new(*j.wrapper)) }) // Its name is its own.
	}
}

func gpus(count int) corev1.ResourceList {
	return corev1.ResourceList{workload.GPU: *resource.NewQuantity(int64(count), resource.DecimalSI)}
}

// submission is an order as Sealift reads and renders it. Runs share it, and never change it.
type submission struct {
	wrapper  *workloadv1beta2.AppWrapper
	gang     *workload.Gang
	manifest *unstructured.Unstructured
}

// submissions keeps them by order, since parsing would else take most of a run.
var submissions sync.Map

func (o order) write() *submission {
	known, _ := submissions.Load(o)
	if s, ok := known.(*submission); ok {
		return s
	}
	wrapper := build.With(build.Wrapper(o.name, build.Job(o.name, int32(o.pods), build.GPUs(o.gpus))),
		"retryLimit", fmt.Sprint(retryLimit), "retryPausePeriodDuration", "5s", "forcefulDeletionGracePeriodDuration", "20s", "successTTLDuration", "30s")
	wrapper.UID, wrapper.Labels = types.UID(o.name), map[string]string{sealiftv1alpha1.QueueLabel: o.queue}
	wrapper.Annotations[sealiftv1alpha1.FailoverAnnotation], wrapper.Annotations[sealiftv1alpha1.FailoverAfterAnnotation] = string(o.mode), "15s"
	if o.urgent {
		wrapper.Labels[sealiftv1alpha1.PriorityClassLabel] = urgent
	}
	if o.timed {
		wrapper.Annotations[sealiftv1alpha1.MaxRuntimeAnnotation] = "1m"
	}
	gang, invalid := workload.Parse(wrapper)
	manifests, err := gang.Render(workload.Delivery{Plan: sealiftv1alpha1.Plan{nil}})
	if len(invalid) > 0 || err != nil {
		panic(fmt.Sprint("job ", o, " is not sound: ", invalid, err))
	}
	s := &submission{wrapper, gang, manifests[0]}
	submissions.Store(o, s)
	return s
}
