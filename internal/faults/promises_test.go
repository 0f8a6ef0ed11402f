package faults

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/scheduler"
)

// promise is one of those in docs/architecture.md.
type promise string

const (
	wholeGang     promise = "a gang runs whole, on one member, or not at all"
	roomOnce      promise = "room is never given twice"
	withinQuota   promise = "no quota is overshot"
	finishedStays promise = "finished work never runs again"
	exclusive     promise = "Exclusive work never runs twice at once"
	trueRecord    promise = "an attempt ends for what befell that very attempt"
	recordFirst   promise = "an attempt's end is stored before its teardown"
	usefulEvict   promise = "nothing is evicted in vain"
	saysWhy       promise = "whatever waits says why"
	liveness      promise = "once the faults stop, every job that fits finishes"
	nothingLeft   promise = "nothing is left behind"
)

type violation struct {
	promise promise
	detail  string
}

func (v violation) String() string { return fmt.Sprintf("%q is broken: %s", v.promise, v.detail) }

func (w *world) violate(p promise, format string, args ...any) {
	if w.broken == nil {
		w.broken = &violation{p, fmt.Sprintf(format, args...)}
		w.tell("!!! %s", w.broken)
	}
}

func (w *world) checkStep() {
	for _, j := range w.jobs {
		var first *run
		for _, r := range j.runs {
			switch {
			case len(j.runs) == 1 || !r.running():
			case first == nil:
				first = r
			case j.mode == sealiftv1alpha1.FailoverExclusive:
				w.violate(exclusive, "%s runs on %s while %s does on %s", r, r.m.name, first, first.m.name)
			case first.m != r.m && w.counts[ranTwice] == 0:
				w.note(ranTwice, j.name)
			}
		}
	}
	w.checkRoom()
}

// checkStart judges a Job that a member is about to create.
func (w *world) checkStart(r *run) {
	j := r.job
	for _, earlier := range j.runs {
		if earlier.attempt == r.attempt {
			w.violate(wholeGang, "%s is created on %s, and was on %s already", r, r.m.name, earlier.m.name)
		}
	}
	planned := 0
	for _, n := range r.m.nodes {
		planned += share(r.plan, n.name)
	}
	if planned != j.pods {
		w.violate(wholeGang, "%s has %d pods, and its plan has %d on %s", r, j.pods, planned, r.m.name)
	}
	if j.outcome != nil && r.attempt > j.outcome.Number {
		w.violate(finishedStays, "%s is created, and attempt %d is on record as %s", r, j.outcome.Number, j.outcome.Ending)
	}
}

var (
	endings = map[sealiftv1alpha1.Ending]event{sealiftv1alpha1.EndingSucceeded: succeeded, sealiftv1alpha1.EndingFailed: failed, sealiftv1alpha1.EndingRetried: retried}
	reasons = map[string]event{
		workloadv1beta2.ReasonPreempted: preempted, corev1.PodReasonUnschedulable: displaced, workloadv1beta2.ReasonMemberLost: failedOver,
		workloadv1beta2.ReasonMemberDrained: movedOn, workloadv1beta2.ReasonNodeLost: lostNode,
	}
)

// checkBinding holds each new record of an ended attempt against what its pods did.
func (w *world) checkBinding(j *job, b *binding.Gang) {
	if len(b.History) == 0 || b.History[len(b.History)-1].Number <= j.recorded {
		return
	}
	record := b.History[len(b.History)-1]
	j.recorded = record.Number
	for _, e := range []event{endings[record.Ending], reasons[record.Reason]} {
		if e != "" {
			w.note(e, j.name)
		}
	}
	if record.Ending == sealiftv1alpha1.EndingSucceeded || record.Ending == sealiftv1alpha1.EndingFailed {
		j.outcome = &record
	}
	if why := j.belie(record); why != "" {
		w.violate(trueRecord, "%s.%d is on record as %s (%s: %s), but %s", j.name, record.Number, record.Ending, record.Reason, record.Message, why)
	}
}

// belie says why a record is untrue; empty if it is true.
func (j *job) belie(record sealiftv1alpha1.Attempt) string {
	r := &run{}
	if at := slices.IndexFunc(j.runs, func(r *run) bool { return r.attempt == record.Number }); at >= 0 {
		r = j.runs[at]
	}
	blamed := record.Ending == sealiftv1alpha1.EndingRetried || record.Ending == sealiftv1alpha1.EndingFailed
	switch {
	case record.Fault != nil && record.Fault.Pod != "" && !slices.ContainsFunc(r.pods, func(p *pod) bool { return p.api.Name == record.Fault.Pod }):
		return "that is not one of its pods"
	case record.Ending == sealiftv1alpha1.EndingSucceeded && (!r.atWork || !r.all(completed)):
		return "its pods have not all completed"
	case !blamed || (record.Reason == workloadv1beta2.ReasonMaxRuntimeExceeded && j.timed):
	case !r.crashed():
		return "none of its pods crashed"
	case record.Ending == sealiftv1alpha1.EndingFailed && len(slices.DeleteFunc(slices.Clone(j.runs), func(r *run) bool { return !r.crashed() })) <= retryLimit:
		return "it has a retry left"
	}
	return ""
}

func (r *run) crashed() bool {
	return slices.ContainsFunc(r.pods, func(p *pod) bool { return p.process == crashed })
}

func (w *world) checkTeardown(o *work) {
	if o.DeletionTimestamp != nil && o.attempt > o.job.recorded && !o.job.deleted {
		w.violate(recordFirst, "Work %s is deleted, and its attempt has not ended", o.key)
	}
}

// checkFinished looks at a fleet that has come to rest.
func (w *world) checkFinished() {
	for _, j := range w.jobs {
		switch wrapper := w.wrappers.get(j.name); {
		case j.deleted && wrapper != nil:
			w.violate(nothingLeft, "%s was deleted, and is still %s", j.name, wrapper.Status.Phase)
		case j.deleted:
		case j.outcome != nil && string(j.outcome.Ending) != string(wrapper.Status.Phase):
			w.violate(finishedStays, "%s is on record as %s, and is %s", j.name, j.outcome.Ending, wrapper.Status.Phase)
		case j.outcome != nil:
		case w.fits(j, func(*job) bool { return false }):
			w.violate(liveness, "%s is still %s: %s", j.name, wrapper.Status.Phase, lifecycle.Situation(wrapper))
		case slices.Contains([]string{"", lifecycle.Unscheduled}, lifecycle.Situation(wrapper)):
			w.violate(saysWhy, "%s can never fit, and says %q", j.name, lifecycle.Situation(wrapper))
		default:
			w.note(neverFits, j.name)
		}
	}
}

// checkNothingIsLeft looks at the hub, the members and the ledger once every job has been deleted.
func (w *world) checkNothingIsLeft() {
	if left := len(w.wrappers.objects) + len(w.bindings.objects) + len(w.works.objects); left > 0 {
		w.violate(nothingLeft, "the hub has %d wrappers, %d bindings and %d Works", len(w.wrappers.objects), len(w.bindings.objects), len(w.works.objects))
	}
	core := w.hub.placer.core
	for _, q := range w.queues {
		if usage := core.Usage(q.name); usage.Running+usage.Waiting > 0 {
			w.violate(nothingLeft, "the ledger has %d running and %d waiting in queue %s", usage.Running, usage.Waiting, q.name)
		}
	}
	core.SetQueue(sealiftv1alpha1.DefaultQueue, sealiftv1alpha1.QueueSpec{})
	for _, m := range w.members {
		if len(m.runs) > 0 {
			w.violate(nothingLeft, "%s still has %s", m.name, m.runs[0])
		}
		free := 0
		for _, n := range m.nodes {
			free += n.gpus - n.resident
		}
		core.Submit(scheduler.Gang{ID: m.name, Job: types.UID(m.name), Needs: sealiftv1alpha1.Needs{Members: []string{m.name}}, Sets: []workv1alpha2.Component{
			{Replicas: int32(free), ReplicaRequirements: &workv1alpha2.ComponentReplicaRequirements{ResourceRequest: gpus(1)}},
		}})
	}
	for _, decision := range core.Schedule(w.now()) {
		if decision.Member == "" {
			w.violate(nothingLeft, "the ledger has no room for a gang that fills the idle member %s: %s", decision.Gang, decision.Wait.Message)
		}
	}
}
