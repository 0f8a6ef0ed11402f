package failover

import (
	"math"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Taints returns the taints that a member must have. Those that are not the hub's stay, and get a time if they lack one.
func Taints(spec *sealiftv1alpha1.MemberClusterSpec, contact Contact, now time.Time) []corev1.Taint {
	taints := slices.Clone(spec.Taints)
	set := func(key string, effect corev1.TaintEffect, wanted bool, since time.Time) {
		ours := func(t corev1.Taint) bool { return t.Key == key }
		if !wanted {
			taints = slices.DeleteFunc(taints, ours)
		} else if !slices.ContainsFunc(taints, ours) {
			taints = append(taints, corev1.Taint{Key: key, Effect: effect, TimeAdded: new(metav1.NewTime(since))})
		}
	}
	set(sealiftv1alpha1.TaintUnschedulable, corev1.TaintEffectNoSchedule, spec.Unschedulable, now)
	// A hub that has just started knows nothing yet.
	if contact.Up || contact.Failing {
		set(sealiftv1alpha1.TaintNotReady, corev1.TaintEffectNoSchedule, contact.Failing, contact.LastHeard)
		set(sealiftv1alpha1.TaintUnreachable, corev1.TaintEffectNoExecute, contact.Failing && !contact.Rejected, contact.LastHeard)
	}
	for i := range taints {
		if taints[i].TimeAdded == nil && taints[i].Effect == corev1.TaintEffectNoExecute {
			taints[i].TimeAdded = new(metav1.NewTime(now))
		}
	}
	return taints
}

// mirrorsLink reports whether a taint only repeats what the link says, a moment later.
func mirrorsLink(taint corev1.Taint) bool {
	return taint.Key == sealiftv1alpha1.TaintNotReady || taint.Key == sealiftv1alpha1.TaintUnreachable
}

// Closed says why a member takes no new work that has some tolerations, whether or not it is in reach; empty if it does.
func Closed(cluster *sealiftv1alpha1.MemberCluster, tolerations []corev1.Toleration) string {
	if cluster.DeletionTimestamp != nil {
		return "is being removed"
	}
	for _, taint := range cluster.Spec.Taints {
		if _, tolerated := tolerance(tolerations, taint); tolerated || mirrorsLink(taint) || taint.Key == sealiftv1alpha1.TaintUnschedulable {
			continue
		}
		if IsDrain(taint) {
			return "is being drained"
		}
		return "has the taint " + taint.ToString()
	}
	if _, tolerated := tolerance(tolerations, corev1.Taint{Key: sealiftv1alpha1.TaintUnschedulable, Effect: corev1.TaintEffectNoSchedule}); cluster.Spec.Unschedulable && !tolerated {
		return "is cordoned"
	}
	return ""
}

// forever is a tolerance with no end.
const forever = time.Duration(math.MaxInt64)

// tolerance is the shortest time for which any of some tolerations accepts a taint.
func tolerance(tolerations []corev1.Toleration, taints ...corev1.Taint) (time.Duration, bool) {
	shortest, tolerated := forever, false
	for _, t := range tolerations {
		if slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return t.ToleratesTaint(logr.Discard(), &taint, false) }) {
			if tolerated = true; t.TolerationSeconds != nil && *t.TolerationSeconds < int64(forever/time.Second) {
				shortest = min(shortest, time.Duration(max(*t.TolerationSeconds, 0))*time.Second)
			}
		}
	}
	return shortest, tolerated
}
