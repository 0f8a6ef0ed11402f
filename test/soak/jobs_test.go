package soak

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/soak/audit"
)

// form is how a job is written.
type form int

const (
	wrappedJob form = iota
	barePods
	// furnished has a ConfigMap and a Secret of its own, and needs a ConfigMap of the hub's.
	furnished
	// withServer has a Deployment too, which must be stopped when the Job ends.
	withServer
	plainJob
	jobArray
)

const arraySize = 5

// fate is what a job's program and its user do.
type fate int

const (
	succeeds fate = iota
	failsOnce
	doomed
	suspended
	cancelled
)

type shape struct{ pods, gpus int }

// job is one submission.
type job struct {
	shape

	name, namespace, queue, priority string
	form                             form
	fate                             fate
	seconds                          int
	failover                         sealiftv1alpha1.FailoverMode
	// member is the only one that it may use, if set.
	member string
}

// names has an array's indexes, or else the job's own name.
func (j job) names() []string {
	if j.form != jobArray {
		return []string{j.name}
	}
	var names []string
	for index := range arraySize {
		names = append(names, j.name+"-"+strconv.Itoa(index))
	}
	return names
}

func (j job) asked() audit.Job {
	return audit.Job{Pods: j.pods, Queue: j.queue, Exclusive: j.failover == sealiftv1alpha1.FailoverExclusive, Doomed: j.fate == doomed, Cancelled: j.fate == cancelled}
}

// odds are choices, each with its share of a hundred.
type odds[T any] []struct {
	percent int
	choice  T
}

func (o odds[T]) draw(random *rand.Rand) T {
	left := random.IntN(100)
	for _, each := range o {
		if left -= each.percent; left < 0 {
			return each.choice
		}
	}
	panic(fmt.Sprintf("the odds %v do not add up to 100", o))
}

var (
	shapes     = odds[shape]{{55, shape{1, 1}}, {20, shape{1, 4}}, {12, shape{2, 4}}, {10, shape{2, 8}}, {3, shape{3, 8}}}
	forms      = odds[form]{{60, wrappedJob}, {15, barePods}, {10, furnished}, {5, withServer}, {8, plainJob}, {2, jobArray}}
	fates      = odds[fate]{{74, succeeds}, {12, failsOnce}, {4, doomed}, {5, suspended}, {5, cancelled}}
	lengths    = odds[int]{{60, 1}, {32, 3}, {8, 25}}
	queues     = odds[string]{{45, research}, {40, product}, {15, capped}}
	priorities = odds[string]{{85, "low"}, {15, "high"}}
	namespaces = odds[string]{{60, "default"}, {40, team}}
	failovers  = odds[sealiftv1alpha1.FailoverMode]{{70, sealiftv1alpha1.FailoverRestart}, {20, sealiftv1alpha1.FailoverExclusive}, {10, sealiftv1alpha1.FailoverNever}}
)

// mix draws submissions until they hold a number of jobs.
func mix(random *rand.Rand, count int) (jobs []job) {
	for count > 0 {
		j := job{
			name: fmt.Sprintf("job%04d", len(jobs)), shape: shapes.draw(random), form: forms.draw(random), fate: fates.draw(random), seconds: lengths.draw(random),
			namespace: namespaces.draw(random), queue: queues.draw(random), priority: priorities.draw(random), failover: failovers.draw(random),
		}
		if j.form == plainJob || j.form == jobArray {
			j.fate = succeeds
		}
		if j.gpus == gpusPerNode {
			j.seconds = min(j.seconds, 3)
		}
		// A copy that is left on a lost member no longer counts against its queue. With none, the limit can be checked exactly.
		if j.queue == capped {
			j.failover = sealiftv1alpha1.FailoverExclusive
		}
		jobs, count = append(jobs, j), count-len(j.names())
	}
	return jobs
}

// probes each need all of a member or all of a queue's limit, so they start only if no room has leaked.
func probes() []job {
	whole := job{namespace: "default", priority: "low", seconds: 1, failover: sealiftv1alpha1.FailoverExclusive}
	whole.name, whole.queue, whole.shape = "all-of-"+capped, capped, shape{highestLimit / gpusPerNode, gpusPerNode}
	jobs := []job{whole}
	for _, member := range members {
		whole.name, whole.queue, whole.shape, whole.member = "all-of-"+member, sealiftv1alpha1.DefaultQueue, shape{nodesPerMember, gpusPerNode}, member
		jobs = append(jobs, whole)
	}
	return jobs
}
