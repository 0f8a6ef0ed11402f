package failover

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// IsDrain reports whether a taint is the one that "member drain" adds.
func IsDrain(taint corev1.Taint) bool { return taint.Key == sealiftv1alpha1.TaintDrain }

// Describe puts a member's record into the words that people see. The first state is Ready, or why it is not.
// The message has the cause of its gravest fault.
func Describe(cluster *sealiftv1alpha1.MemberCluster) (states []string, message string) {
	conditions := cluster.Status.Conditions
	failing := meta.IsStatusConditionFalse(conditions, sealiftv1alpha1.MemberReady)
	switch ready := meta.FindStatusCondition(conditions, sealiftv1alpha1.MemberReady); {
	case ready == nil:
		states = []string{"Connecting"}
	case failing:
		states, message = []string{ready.Reason}, ready.Message
	default:
		states = []string{"Ready"}
	}
	if recognised := meta.FindStatusCondition(conditions, sealiftv1alpha1.MemberWorkRecognised); recognised != nil && message == "" {
		message = recognised.Message
	}
	health := Assess(cluster, Contact{Failing: failing})
	for _, state := range []struct {
		name  string
		holds bool
	}{
		{"Cordoned", cluster.Spec.Unschedulable},
		{"Draining", slices.ContainsFunc(cluster.Spec.Taints, IsDrain)},
		{"Fenced", health.Fenced && !health.Removed},
		{"FailoverPaused", meta.IsStatusConditionTrue(conditions, sealiftv1alpha1.MemberFailoverPaused)},
		{"Unswept", meta.IsStatusConditionFalse(conditions, sealiftv1alpha1.MemberSwept)},
		{"UnrecognisedWork", meta.IsStatusConditionFalse(conditions, sealiftv1alpha1.MemberWorkRecognised)},
		{"Removing", health.Removed},
	} {
		if state.holds {
			states = append(states, state.name)
		}
	}
	return states, message
}
