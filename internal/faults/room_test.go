package faults

import (
	"fmt"
	"slices"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/scheduler"
)

// given counts the GPUs of a node that a job has been given: by a stored plan, or by a Job that a member has, whatever the hub says of it.
func (w *world) given(j *job, m *member, n *node) int {
	pods, b := 0, w.bindings.get(j.name)
	held, spare := b != nil && b.Plan != nil && b.Member() == m.name, b != nil && b.Moving() && b.Move.Member == m.name
	for _, r := range j.runs {
		if r.m != m {
			continue
		}
		covered := held && r.attempt == b.Attempt && samePlan(b.Plan, sealiftv1alpha1.Plan{r.plan})
		// The member has the last word on how many pods go to each node, and the ledger then follows it.
		if r.strayed || !covered {
			held, pods = held && !covered, pods+min(r.podsOn(n.name), share(r.plan, n.name))
		}
	}
	if held {
		pods += share(b.Plan[0], n.name)
	}
	if spare {
		pods += share(b.Move.Plan[0], n.name)
	}
	return pods * j.gpus
}

// charged reports whether a job counts against its queue: it has a plan, or pods that the hub has not left for the sweep.
func (w *world) charged(j *job) bool {
	if b := w.bindings.get(j.name); b != nil && b.Plan != nil {
		return true
	}
	return slices.ContainsFunc(j.runs, func(r *run) bool {
		return slices.ContainsFunc(r.pods, (*pod).takesRoom) &&
			!slices.ContainsFunc(w.works.objects, func(o change[*work]) bool { return o.value.id == r.id && binding.Stale(o.value) })
	})
}

func (w *world) checkRoom() {
	// Only a write, to the hub or to a member, changes the answer.
	writes := w.version
	for _, m := range w.members {
		writes += len(m.jobFeed.log)
	}
	if writes == w.roomCheckedAt {
		return
	}
	w.roomCheckedAt = writes
	for _, m := range w.members {
		for _, n := range m.nodes {
			if w.left(m, n, everyJob) < 0 {
				w.violate(roomOnce, "node %s has %d GPUs to give, and %s", n.name, n.gpus-n.resident, w.describeGiven(m, n))
			}
		}
	}
	for _, q := range w.queues {
		if used := w.used(q, everyJob); q.limit > 0 && used > q.limit {
			w.violate(withinQuota, "queue %s has %d GPUs, and its limit is %d", q.name, used, q.limit)
		}
	}
}

// guardedFor is how long after a gang's placement another is kept from its nodes, less the second that a stored time may lose.
const guardedFor = 59 * time.Second

// checkStray asks whether a pod that was bound beyond its plan has taken the room of pods that have yet to start.
// One goes to the plan's last node only when another of its nodes has been lost or taken, which the hub cannot foresee.
func (w *world) checkStray(stray *run, n *node) {
	own := w.bindings.get(stray.job.name)
	if n.name == stray.plan[len(stray.plan)-1].Node || own == nil {
		return
	}
	awaited := 0
	for _, j := range w.jobs {
		if b := w.bindings.get(j.name); j != stray.job && b != nil && b.Plan != nil && b.Terms().Since.Sub(own.Terms().Since.Time).Abs() < guardedFor {
			awaited += j.gpus * unboundOn(n, b, j.runs)
		}
	}
	if free := stray.m.free(n) + n.intruding; awaited > free {
		w.violate(roomOnce, "%s has strayed to node %s, which leaves %d GPUs for pods that were given %d", stray.job.name, n.name, free, awaited)
	}
}

// unboundOn counts the pods that a binding plans for a node, and that have never had one.
func unboundOn(n *node, b *binding.Gang, runs []*run) int {
	planned := share(b.Plan[0], n.name)
	at := slices.IndexFunc(runs, func(r *run) bool { return r.attempt == b.Attempt })
	if at < 0 {
		return planned
	}
	unbound := 0
	for _, p := range runs[at].pods {
		switch p.node {
		case nil:
			unbound++
		case n:
			planned--
		}
	}
	return max(min(planned, unbound), 0)
}

func everyJob(*job) bool { return true }

func (w *world) left(m *member, n *node, counts func(*job) bool) int {
	left := n.gpus - n.resident
	for _, j := range w.jobs {
		if counts(j) {
			left -= w.given(j, m, n)
		}
	}
	return left
}

func (w *world) used(q *queue, counts func(*job) bool) (used int) {
	for _, j := range w.jobs {
		if j.queue == q.name && counts(j) && w.charged(j) {
			used += j.pods * j.gpus
		}
	}
	return used
}

func (w *world) describeGiven(m *member, n *node) (holders []string) {
	for _, j := range w.jobs {
		if count := w.given(j, m, n); count > 0 {
			holders = append(holders, fmt.Sprint(j.name, " has ", count))
		}
	}
	return holders
}

// fits reports whether a job's queue and some member have room for it, beside the jobs that stay.
func (w *world) fits(j *job, stays func(*job) bool) bool {
	if q := w.queue(j.queue); q.limit > 0 && w.used(q, stays)+j.pods*j.gpus > q.limit {
		return false
	}
	return slices.ContainsFunc(w.members, func(m *member) bool {
		slots := 0
		for _, n := range m.nodes {
			slots += max(w.left(m, n, stays), 0) / j.gpus
		}
		return slots >= j.pods
	})
}

// checkEvictions asks whether each gang that a pass has evicted for will fit once all that was told to leave has.
func (w *world) checkEvictions(decisions []scheduler.Decision) {
	for _, decision := range decisions {
		if decision.Eviction == nil {
			continue
		}
		heir := w.job(string(decision.Eviction.For))
		if !w.fits(heir, func(j *job) bool {
			b := w.bindings.get(j.name)
			return j != heir && b != nil && b.Plan != nil && !slices.Contains(j.evicted, b.Attempt)
		}) {
			w.violate(usefulEvict, "%s would still not fit: %s", heir.name, decision.Eviction.Message)
		}
	}
}
