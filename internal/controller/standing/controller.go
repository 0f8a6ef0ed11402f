// Package standing writes down how things stand against the provisioning limits: each policy's status,
// a condition on each Cluster that is over one, and whether each Queue's classes can be used. It enforces nothing.
// On each look it also drops the reservations of writes that have been stored.
package standing

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/topology"
)

// gather merges a burst of changes into one look.
const gather = 250 * time.Millisecond

type reporter struct {
	controller.Hub
	source *clusterapi.Source
}

// Add starts the reconciler with the manager.
func Add(mgr manager.Manager, hub controller.Hub, source *clusterapi.Source) error {
	return builder.ControllerManagedBy(mgr).Named("standing").
		WatchesRawSource(source.Changes(func(queue controller.Queue, _ client.ObjectKey) { queue.AddAfter(reconcile.Request{}, gather) })).
		WithOptions(controller.Options(1)).
		Complete(&reporter{hub, source})
}

func (r *reporter) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	e, err := r.source.Read(ctx, r.Cache)
	if err != nil {
		return reconcile.Result{}, err
	}
	errs, over, all := []error{r.source.Prune(ctx), r.reportQueues(ctx, e)}, map[string][]string{}, e.Footprints()
	for i, cluster := range e.Clusters {
		broken, condition := e.Judge(cluster.Footprint, all), metav1.Condition{Type: clusterv1beta1.WithinLimits, Status: metav1.ConditionTrue}
		if len(broken) > 0 {
			condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "OverLimit", broken.String()
		}
		for _, v := range broken {
			for _, policy := range v.Policies {
				over[policy] = append(over[policy], cluster.Footprint.Cluster+": "+v.Message)
			}
		}
		errs = append(errs, r.source.SetCondition(ctx, e, i, condition))
	}
	for i := range e.Policies {
		policy := &e.Policies[i]
		if status, message := judge(policy, e.Catalog, len(over[policy.Name]) > 0); policy.Status.Set(policy, status, message, controller.Note(strings.Join(over[policy.Name], "\n")), time.Now()) {
			errs = append(errs, client.IgnoreNotFound(r.Live.Status().Update(ctx, policy)))
		}
	}
	return retried(errors.Join(errs...))
}

// retried looks again after a conflict, since a change of status alone brings no event here.
func retried(err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: gather}, nil
	}
	return reconcile.Result{}, err
}

func judge(policy *cloudv2beta1.ProvisioningPolicy, catalog limits.Catalog, broken bool) (cloudv2beta1.Status, string) {
	switch {
	case broken:
		return cloudv2beta1.StatusWarning, "some clusters are over its limits; they stay, and cannot grow"
	case policy.Spec.ClusterLimits.PerCluster.CostPerMonth != nil && len(catalog.Types(policy.Spec.Cloud)) == 0:
		return cloudv2beta1.StatusWarning, "it limits cost, and cloud " + policy.Spec.Cloud + " has no InstanceCatalog, so it refuses every cluster"
	}
	return cloudv2beta1.StatusSuccess, "it is in force"
}

func (r *reporter) reportQueues(ctx context.Context, e *clusterapi.Estate) error {
	var queues sealiftv1alpha1.QueueList
	err := r.Cache.List(ctx, &queues)
	for i := range queues.Items {
		queue, changed := &queues.Items[i], false
		if spec := queue.Spec.Provisioning; spec == nil {
			changed = meta.RemoveStatusCondition(&queue.Status.Conditions, sealiftv1alpha1.QueueProvisioningReady)
		} else {
			condition := topology.Condition(sealiftv1alpha1.QueueProvisioningReady, e.Menu(spec, e.Catalog).Problem(e.Catalog))
			if condition.Status == metav1.ConditionFalse {
				condition.Reason = "ClassUnusable"
			}
			changed = meta.SetStatusCondition(&queue.Status.Conditions, condition)
		}
		if changed && e.Failure() == nil {
			err = errors.Join(err, client.IgnoreNotFound(r.Live.Status().Update(ctx, queue)))
		}
	}
	return errors.Join(err, e.Failure())
}
