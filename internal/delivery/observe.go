package delivery

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

// observe reports on an object that has been created. object is nil if it has gone.
func (c *Courier) observe(ctx context.Context, p parcel, object *unstructured.Unstructured, prior sealiftv1alpha1.ObjectReport, seen sighting, result *Result) sealiftv1alpha1.ObjectReport {
	pods := seen.of(p.ordinal)
	gone := object == nil || object.GetDeletionTimestamp() != nil
	if object == nil {
		object = &unstructured.Unstructured{Object: map[string]any{}}
		object.SetUID(prior.UID)
	}
	report := workload.Observe(p.Unstructured, object, pods)
	switch {
	case prior.State != sealiftv1alpha1.ObjectActive:
		report.State, report.Message, report.Succeeded = prior.State, prior.Message, prior.Succeeded
	case report.State == sealiftv1alpha1.ObjectSucceeded:
		report.Succeeded = new(metav1.Now().Rfc3339Copy())
	case gone && report.State == sealiftv1alpha1.ObjectActive:
		report.State = sealiftv1alpha1.ObjectMissing
	}
	report.Message = Words(report.Message)

	if fault, noted := seen.failures[p.ordinal]; noted {
		report.Failure = &fault.Fault
	}
	if fault, noted := seen.disruptions[p.ordinal]; noted && report.Disruption == nil {
		report.Disruption = &fault
	}
	report.Failure = cmp.Or(prior.Failure, stamped(report.Failure, nil))
	if seen.first && prior.State == sealiftv1alpha1.ObjectActive && report.Failure == nil && report.Disruption == nil && lostUnseen(p, report) {
		report.Disruption = &sealiftv1alpha1.Fault{Reason: "PodLost", Message: "a pod of " + report.Kind + " " + report.Name + " was deleted while the hub was away"}
	}
	report.Disruption = cmp.Or(prior.Disruption, stamped(cmp.Or(report.Disruption, c.nodeFault(pods, result)), nil))

	switch {
	case report.Trouble != nil || report.State != sealiftv1alpha1.ObjectActive:
	case report.Stage == sealiftv1alpha1.StageCreating || report.Stage == sealiftv1alpha1.StagePartial:
		report.Trouble = c.createTrouble(ctx, p, report.UID)
		// Some pods are bound and the member refuses the rest: the gang is not whole.
		if report.Trouble != nil && report.Stage == sealiftv1alpha1.StageCreating && slices.ContainsFunc(seen.pods, isBound) {
			report.Refusal = new(*report.Trouble)
		}
		// Once it has made pods, a workload replaces them in its own time, as a Job does after its back-off.
		if report.Trouble == nil && (report.Failure != nil || (prior.Stage != "" && prior.Stage != sealiftv1alpha1.StageCreating)) {
			report.Stage = sealiftv1alpha1.StagePartial
		}
	case report.Stage == sealiftv1alpha1.StagePulling:
		report.Trouble = c.startTrouble(pods)
	}
	report.Trouble, report.Refusal = stamped(report.Trouble, prior.Trouble), stamped(report.Refusal, prior.Refusal)
	return report
}

// lostUnseen reports whether an object ended for want of a pod that has left no trace. A drain does that, and is not the job's fault.
func lostUnseen(p parcel, report sealiftv1alpha1.ObjectReport) bool {
	if p.resource.GroupVersionResource == podResource {
		return report.State == sealiftv1alpha1.ObjectMissing
	}
	return report.State == sealiftv1alpha1.ObjectFailed && strings.HasPrefix(report.Message, batchv1.JobReasonBackoffLimitExceeded)
}

func isBound(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && !workload.Ended(pod) }

// stamped gives a fault the time at which it, or the one that it goes on from, was first seen.
func stamped(fault, earlier *sealiftv1alpha1.Fault) *sealiftv1alpha1.Fault {
	if fault == nil {
		return nil
	}
	fault.Message, fault.Seen = Words(fault.Message), metav1.NewTime(time.Now().Truncate(time.Second))
	if earlier != nil {
		fault.Seen = earlier.Seen
	}
	return fault
}

// markSilence names, on each object that has failed or has failed pods, a node that may be the real cause.
func (c *Courier) markSilence(workID string, seen sighting, reports []sealiftv1alpha1.ObjectReport) {
	failing := func(r sealiftv1alpha1.ObjectReport) bool {
		return r.FailedPods || r.State == sealiftv1alpha1.ObjectFailed || (r.Failure != nil && r.Stage == sealiftv1alpha1.StageUnready)
	}
	if !slices.ContainsFunc(reports, failing) {
		c.heartbeats.forget(workID)
		return
	}
	node := c.heartbeats.silent(workID, seen.pods, c.pods.failedAt(workID))
	for i := range reports {
		if failing(reports[i]) {
			reports[i].Silent = node
		}
	}
}
