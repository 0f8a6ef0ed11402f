package cluster

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/topology"
)

// report stores a Cluster's status, and then has an Event for what is news in it.
func (e *engine) report(ctx context.Context, cluster *clusterv1beta1.Cluster, status clusterv1beta1.ClusterStatus, problem error) error {
	before := cluster.Status
	cluster.Status = status
	if err := e.Live.Status().Update(ctx, cluster); err != nil {
		return controller.IgnoreStale(err)
	}
	tell := func(sort, reason, note string) {
		e.events.Eventf(e.source.Encode(cluster), nil, sort, reason, "Reconcile", "%s", controller.Note(note))
	}
	was, now := meta.FindStatusCondition(before.Conditions, clusterv1beta1.TopologyReconciled), meta.FindStatusCondition(status.Conditions, clusterv1beta1.TopologyReconciled)
	switch {
	case problem != nil && (was == nil || was.Message != now.Message):
		tell(corev1.EventTypeWarning, now.Reason, now.Message)
	case status.Phase == clusterv1beta1.PhaseFailed && before.Phase != status.Phase:
		tell(corev1.EventTypeWarning, "Failed", status.FailureMessage)
	case meta.IsStatusConditionTrue(status.Conditions, clusterv1beta1.Ready) && !meta.IsStatusConditionTrue(before.Conditions, clusterv1beta1.Ready):
		tell(corev1.EventTypeNormal, clusterv1beta1.Ready, "its control plane and all its nodes are ready")
	}
	return nil
}

func (e *engine) reportClasses(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	if !e.source.Engine() {
		return reconcile.Result{}, nil
	}
	stored, err := e.source.List(ctx, e.Cache, clusterv1beta1.GroupVersion.WithKind("ClusterClass"))
	library, failure := e.source.Library(ctx, e.Cache)
	for _, object := range stored {
		class, decodeErr := topology.DecodeClass(object)
		if decodeErr != nil {
			return reconcile.Result{}, decodeErr
		}
		problem := topology.NeedsUpstream(class)
		for _, slot := range topology.Slots(class) {
			if problem == nil {
				_, problem = library.Templates(slot.Ref)
			}
		}
		if failure() == nil && meta.SetStatusCondition(&class.Status.Conditions, topology.Condition(clusterv1beta1.Ready, problem)) {
			err = errors.Join(err, controller.IgnoreStale(e.Live.Status().Update(ctx, class)))
		}
	}
	return reconcile.Result{}, errors.Join(err, failure())
}
