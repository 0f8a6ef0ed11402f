package faults

import (
	"math/rand/v2"
	"strings"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
)

// mostSteps is far more than a run takes that comes to rest.
const mostSteps = 100_000

// world is one run.
type world struct {
	clock
	dice
	story

	sabotage sabotage
	// odds are those of each of the wireFaults, at each chance that it gets. They are nil once the storm is over.
	odds map[event]float64
	// spite has the fleetFaults that are aimed at the worst moments, and spitefulness the odds of one at each.
	spite        []event
	spitefulness float64
	// lateness is the most by which a write lands after its timeout.
	lateness time.Duration
	// collects says that the hub's cluster has a garbage collector, and rushed that the hub is busy enough to put reports off.
	collects, rushed bool

	version  int
	wrappers *table[*workloadv1beta2.AppWrapper]
	bindings *table[*binding.Gang]
	works    *table[*work]
	clusters *table[*sealiftv1alpha1.MemberCluster]

	queues  []*queue
	members []*member
	jobs    []*job
	// hub is the leader, or the last one.
	hub   *hub
	tasks taskPool
	// roomCheckedAt counts the writes that had been made when the room was last checked.
	roomCheckedAt int
}

// simulate runs one seed: jobs arrive in a storm of faults, the storm passes, all comes to rest, and the jobs are deleted.
func simulate(seed uint64, s sabotage, traced bool) story {
	w := &world{dice: dice{rand.New(rand.NewPCG(seed, 0))}, sabotage: s, story: story{counts: map[event]int{}}} //nolint:gosec // It must be repeatable.
	if traced {
		w.trace = &strings.Builder{}
	}
	defer w.tasks.stop()
	w.openStore()
	w.drawScenario()
	w.brewStorm()
	w.startHub()
	if w.comeToRest() {
		w.checkFinished()
	}
	if w.broken == nil {
		for _, j := range w.jobs {
			j.deleted = true
			_ = w.wrappers.delete(j.name) // Some have gone already.
		}
	}
	if w.comeToRest() {
		w.checkNothingIsLeft()
	}
	return w.story
}

// comeToRest takes steps until none is left, and reports whether every promise has held. Nothing polls, so a lost wake-up leaves a job stuck.
func (w *world) comeToRest() bool {
	for w.broken == nil && w.tick() {
		if w.steps++; w.steps > mostSteps {
			w.violate(liveness, "the fleet never comes to rest")
		}
		w.checkStep()
	}
	return w.broken == nil
}

// strikes throws the dice for one of the wireFaults.
func (w *world) strikes(fault event, subject string) bool {
	odds := w.odds[fault]
	if odds == 0 || !w.chance(odds) {
		return false
	}
	w.note(fault, subject)
	return true
}
