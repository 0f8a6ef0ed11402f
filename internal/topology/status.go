package topology

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	localv1alpha1 "sealift.dev/sealift/api/local/v1alpha1"
)

// Reasons of the conditions that are not True.
const (
	reasonMissing    = "NotFound"
	reasonNoProvider = "NoProvider"
	reasonInvalid    = "ReconcileFailed"
)

// noProviderError is a template that nothing on the hub can make a cluster from.
type noProviderError corev1.ObjectReference

func (e noProviderError) Error() string {
	return fmt.Sprintf("no provider is present for %s; it needs upstream Cluster API", e.Kind)
}

// NeedsUpstream is nil for a class that the local provider can make clusters of.
func NeedsUpstream(class *clusterv1beta1.ClusterClass) error {
	for _, slot := range Slots(class) {
		if slot.Ref.GroupVersionKind().Group != localv1alpha1.GroupName {
			return noProviderError(slot.Ref)
		}
	}
	return nil
}

// Condition is True unless there is a problem.
func Condition(conditionType string, problem error) metav1.Condition {
	condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: conditionType}
	if problem == nil {
		return condition
	}
	condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, reasonInvalid, problem.Error()
	if _, missing := errors.AsType[MissingError](problem); missing {
		condition.Reason = reasonMissing
	} else if _, foreign := errors.AsType[noProviderError](problem); foreign {
		condition.Reason = reasonNoProvider
	}
	return condition
}

// Status is how far a cluster has come. problem is why its steps could not be planned or taken, if they could not.
func (c *Current) Status(cluster *clusterv1beta1.Cluster, steps Steps, problem error, now time.Time) clusterv1beta1.ClusterStatus {
	status, plane := *cluster.Status.DeepCopy(), c.plane.Status
	status.ObservedGeneration, status.InfrastructureReady, status.ControlPlaneReady = cluster.Generation, c.infra.Status.Ready, plane.Ready
	status.FailureReason, status.FailureMessage = plane.FailureReason, plane.FailureMessage
	switch {
	case cluster.DeletionTimestamp != nil:
		status.Phase = clusterv1beta1.PhaseDeleting
	case status.FailureMessage != "":
		status.Phase = clusterv1beta1.PhaseFailed
	case status.InfrastructureReady && status.ControlPlaneReady:
		status.Phase = clusterv1beta1.PhaseProvisioned
	case len(c.all) > 0:
		status.Phase = clusterv1beta1.PhaseProvisioning
	default:
		status.Phase = clusterv1beta1.PhasePending
	}
	unless := func(condition metav1.Condition, waits bool, reason, message string) metav1.Condition {
		if waits && condition.Status == metav1.ConditionTrue {
			condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, reason, message
		}
		return condition
	}
	reconciled := unless(Condition(clusterv1beta1.TopologyReconciled, problem), cluster.IsPaused(), "Paused", "it is paused")
	reconciled = unless(reconciled, cluster.DeletionTimestamp != nil, "Deleting", "it is being deleted")
	reconciled = unless(reconciled, steps.Upgrading, "UpgradePending", "some parts wait for their turn to take the new version")
	control := unless(Condition(clusterv1beta1.ControlPlaneReady, nil), !plane.Ready, "WaitingForControlPlane", cmp.Or(plane.FailureMessage, "its control plane is starting"))
	ready := unless(Condition(clusterv1beta1.Ready, problem), reconciled.Status != metav1.ConditionTrue && !cluster.IsPaused(), reconciled.Reason, reconciled.Message)
	ready = unless(ready, !plane.Ready, control.Reason, control.Message)
	ready = unless(ready, len(steps.Create)+len(steps.Update) > 0 || newer(c.plane.Spec.Version, plane.Version), "Updating", "its parts are being changed")
	for _, entry := range slices.Sorted(maps.Keys(c.deployments)) {
		d, why := c.deployments[entry], "its nodes are being changed"
		if own := meta.FindStatusCondition(d.Status.Conditions, clusterv1beta1.Ready); own != nil {
			why = cmp.Or(own.Message, why)
		}
		ready = unless(ready, d.RollingOut(), "WaitingForNodes", entry+": "+why)
	}
	for _, condition := range []metav1.Condition{ready, reconciled, control, unless(Condition(clusterv1beta1.InfrastructureReady, nil), !status.InfrastructureReady, "WaitingForInfrastructure", "it has no endpoint yet")} {
		condition.LastTransitionTime = metav1.NewTime(now)
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	return status
}
