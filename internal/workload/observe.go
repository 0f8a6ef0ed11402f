package workload

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Observe reports on a member's object and its pods, which must be in a steady
// order. The manifest is the one that the object was created from.
func Observe(manifest, object *unstructured.Unstructured, pods []*corev1.Pod) sealiftv1alpha1.ObjectReport {
	report := sealiftv1alpha1.ObjectReport{Kind: manifest.GetKind(), Name: manifest.GetName(), UID: object.GetUID(), State: sealiftv1alpha1.ObjectActive}
	if manifest.GroupVersionKind().GroupKind() == PodGroupKind {
		observeGroup(&report, object)
	}
	expected, _ := strconv.Atoi(manifest.GetAnnotations()[sealiftv1alpha1.PodsAnnotation])
	if expected == 0 {
		return report
	}
	first, _ := strconv.Atoi(manifest.GetAnnotations()[sealiftv1alpha1.FirstPodsAnnotation])
	tally := observePods(&report, pods)
	// A pod that has succeeded may be deleted before its Job ends.
	if succeeded, counted := read(object).at("status", "succeeded").value.(int64); counted {
		tally.succeeded = max(tally.succeeded, int(succeeded))
	}
	report.Stage = tally.stage(first, expected)

	// The hub never suspends what it delivers.
	if _, suspended := read(object).condition("Suspended"); suspended || read(object).at("status", "jobDeploymentStatus").text() == "Suspended" {
		report.Trouble = held("", "the member has suspended "+report.Kind+" "+report.Name+", as its Kueue does with work that it has not admitted")
	}

	k := kindOf(manifest)
	if k.ended != nil {
		report.State, report.Message = k.ended(read(object))
	}
	if report.State != sealiftv1alpha1.ObjectActive || tally.succeeded < expected || report.Live {
		return report
	}
	// Where no controller is known to make more pods, the pods tell the end.
	unharmed := !report.FailedPods && read(object).at("status", "failed").value == nil
	if !k.recovers || (k.done != nil && unharmed && k.done(read(manifest), pods)) {
		report.State = sealiftv1alpha1.ObjectSucceeded
	}
	return report
}

type tally struct {
	unbound, pulling, unready, ready, succeeded int
}

func (t tally) stage(first, expected int) sealiftv1alpha1.Stage {
	switch {
	case t.unbound+t.pulling+t.unready+t.ready+t.succeeded < first:
		return sealiftv1alpha1.StageCreating
	case t.unbound > 0:
		return sealiftv1alpha1.StageScheduling
	// Ranks that are up often stay unready until the rest have pulled their image.
	case t.pulling > 0:
		return sealiftv1alpha1.StagePulling
	case t.unready > 0:
		return sealiftv1alpha1.StageUnready
	case t.ready+t.succeeded < expected:
		return sealiftv1alpha1.StagePartial
	}
	return sealiftv1alpha1.StageReady
}

func observePods(report *sealiftv1alpha1.ObjectReport, pods []*corev1.Pod) tally {
	var t tally
	for _, pod := range pods {
		report.Live = report.Live || !Ended(pod)
		switch {
		case pod.Status.Phase == corev1.PodSucceeded:
			t.succeeded++
		case pod.DeletionTimestamp != nil:
		case pod.Status.Phase == corev1.PodFailed:
			report.FailedPods, report.ExitCodes = true, append(report.ExitCodes, exitCodes(pod)...)
		// One of its containers has failed for good, and the others keep it Running.
		case pod.Spec.RestartPolicy == corev1.RestartPolicyNever && len(exitCodes(pod)) > 0:
			t.unready++
			report.FailedPods, report.ExitCodes = true, append(report.ExitCodes, exitCodes(pod)...)
		case pod.Spec.NodeName == "":
			t.unbound++
			observeUnbound(report, pod)
		case podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue || finishing(pod):
			t.ready++
		default:
			t.observeStarting(report, pod)
		}
	}
	slices.Sort(report.ExitCodes)
	report.ExitCodes = slices.Compact(report.ExitCodes)
	return t
}

// kueueManagedLabel is on each pod that Kueue gates.
const kueueManagedLabel = "kueue.x-k8s.io/managed"

func held(pod, message string) *sealiftv1alpha1.Fault {
	return &sealiftv1alpha1.Fault{Reason: sealiftv1alpha1.ReasonHeldByMember, Message: message, Pod: pod}
}

func observeUnbound(report *sealiftv1alpha1.ObjectReport, pod *corev1.Pod) {
	condition := podCondition(pod, corev1.PodScheduled)
	fault := &sealiftv1alpha1.Fault{Reason: condition.Reason, Message: condition.Message, Pod: pod.Name}
	switch {
	case condition.Status != corev1.ConditionFalse:
	case condition.Reason == corev1.PodReasonSchedulingGated && report.Trouble == nil && pod.Labels[kueueManagedLabel] == "true":
		report.Trouble = held(pod.Name, "the member's Kueue has gated it, and has not admitted it")
	case condition.Reason == corev1.PodReasonSchedulingGated && report.Trouble == nil:
		report.Trouble = fault
	case condition.Reason != corev1.PodReasonSchedulingGated && report.Refusal == nil:
		report.Refusal = fault
	}
}

func (t *tally) observeStarting(report *sealiftv1alpha1.ObjectReport, pod *corev1.Pod) {
	trouble := TroubleOf(pod)
	if trouble == nil && awaitsContainers(pod) {
		t.pulling++
	} else {
		t.unready++
	}
	if report.Trouble == nil {
		report.Trouble = trouble
	}
	if report.Slow == "" {
		report.Slow = pod.Spec.NodeName
	}
}

func observeGroup(report *sealiftv1alpha1.ObjectReport, group *unstructured.Unstructured) {
	report.Group = &sealiftv1alpha1.GroupReport{}
	// Both versions of the API spell their status as GroupReport does. One that does not decode says nothing.
	_ = convert(group.Object["status"], report.Group)
	for i := range report.Group.Conditions {
		condition := &report.Group.Conditions[i]
		condition.ObservedGeneration = 0
		fault := &sealiftv1alpha1.Fault{Reason: condition.Reason, Message: condition.Message}
		switch {
		case condition.Type == GroupScheduled && condition.Status == metav1.ConditionFalse:
			report.Refusal = fault
		case condition.Type == string(corev1.DisruptionTarget) && condition.Status == metav1.ConditionTrue:
			report.Disruption = fault
		}
	}
}

// GroupScheduled is the type of the PodGroup condition that says whether its first pods were bound.
const GroupScheduled = "PodGroupInitiallyScheduled"
