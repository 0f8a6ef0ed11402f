// Package resourcebinding is the only writer of a gang's binding's status: the
// scheduler's verdict, and the Work's report. It also sees that no Work outlives its binding.
package resourcebinding

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/keptlog"
)

type reconciler struct {
	controller.Hub

	placer *placement.Placer
}

// Add starts the reconciler with the manager.
func Add(mgr manager.Manager, hub controller.Hub, placer *placement.Placer) error {
	return builder.ControllerManagedBy(mgr).
		For(&workv1alpha2.ResourceBinding{}).
		Watches(&workv1alpha1.Work{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, work client.Object) []reconcile.Request {
			if key := binding.Of(work); binding.ForGang(work) {
				return []reconcile.Request{{NamespacedName: key}}
			}
			return nil
		})).
		WatchesRawSource(source.Func(func(_ context.Context, queue controller.Queue) error {
			placer.OnVerdict(func(key client.ObjectKey) { queue.Add(reconcile.Request{NamespacedName: key}) })
			return nil
		})).
		WithOptions(controller.FairOptions(16)).
		Complete(&reconciler{Hub: hub, placer: placer})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	works, err := r.WorksOf(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	stored := &workv1alpha2.ResourceBinding{}
	if err = r.Client.Get(ctx, request.NamespacedName, stored); apierrors.IsNotFound(err) && len(works) > 0 {
		err = r.Live.Get(ctx, request.NamespacedName, stored)
	}
	switch {
	case apierrors.IsNotFound(err):
		return reconcile.Result{}, r.deleteAll(ctx, works)
	case err != nil || !binding.IsGang(stored):
		return reconcile.Result{}, err
	}
	gang, err := binding.Read(stored)
	if err != nil {
		return reconcile.Result{}, err
	}
	if gang.DeletionTimestamp != nil {
		err = r.finalize(ctx, gang, works)
	} else {
		err = r.report(ctx, gang, works)
	}
	return reconcile.Result{}, controller.IgnoreStale(err)
}

func (r *reconciler) deleteAll(ctx context.Context, works []workv1alpha1.Work) error {
	var errs []error
	for i := range works {
		errs = append(errs, r.Delete(ctx, &works[i]))
	}
	return errors.Join(errs...)
}

// finalize lets the binding go, and its room with it, once its Works have gone.
func (r *reconciler) finalize(ctx context.Context, gang *binding.Gang, works []workv1alpha1.Work) error {
	if len(works) > 0 {
		return r.deleteAll(ctx, works)
	}
	if gang.Member() != "" {
		// A Work that was created a moment ago will bring its own event.
		work := &workv1alpha1.Work{}
		if err := r.Live.Get(ctx, gang.WorkKey(), work); !apierrors.IsNotFound(err) && !binding.Stale(work) {
			return err
		}
	}
	if gang.Member() != "" || len(gang.History) > 0 {
		if err := keptlog.DeleteAll(ctx, r.Live, gang.Spec.Resource.UID); err != nil {
			return fmt.Errorf("deleting the kept logs of %s/%s: %w", gang.Namespace, gang.Spec.Resource.Name, err)
		}
	}
	return r.ChangeFinalizer(ctx, gang.ResourceBinding, workv1alpha2.BindingFinalizer, controllerutil.RemoveFinalizer)
}

func (r *reconciler) report(ctx context.Context, gang *binding.Gang, works []workv1alpha1.Work) error {
	status := gang.Status.DeepCopy()
	var work *workv1alpha1.Work
	for i := range works {
		if works[i].Labels[workv1alpha2.WorkPermanentIDLabel] == gang.ID() && len(works[i].Status.ManifestStatuses) > 0 {
			work = &works[i]
		}
	}
	switch {
	case work != nil:
		showPlaced(status, gang)
		showWork(status, work)
	case gang.Member() != "":
		// The Work's first report follows within moments, and one write serves for both.
	default:
		status.AggregatedStatus = nil
		meta.RemoveStatusCondition(&status.Conditions, workv1alpha2.FullyApplied)
		if wait, known := r.placer.Verdict(gang); known {
			set(status, gang, workv1alpha2.Scheduled, metav1.ConditionFalse, wait.Reason, wait.Message)
		} else if !gang.Seeking() || meta.IsStatusConditionTrue(status.Conditions, workv1alpha2.Scheduled) {
			meta.RemoveStatusCondition(&status.Conditions, workv1alpha2.Scheduled)
		}
	}
	if equality.Semantic.DeepEqual(status, &gang.Status) {
		return nil
	}
	gang.Status = *status
	return r.Client.Status().Update(ctx, gang.ResourceBinding)
}

func showPlaced(status *workv1alpha2.ResourceBindingStatus, gang *binding.Gang) {
	// Giving the room back changes the spec, and is no news.
	if gang.Plan == nil && meta.IsStatusConditionTrue(status.Conditions, workv1alpha2.Scheduled) {
		return
	}
	if set(status, gang, workv1alpha2.Scheduled, metav1.ConditionTrue, workv1alpha2.BindingReasonSuccess, "placed on "+gang.Member()) {
		status.SchedulerObservedGeneration, status.LastScheduledTime = gang.Generation, new(metav1.Now())
	}
}

func showWork(status *workv1alpha2.ResourceBindingStatus, work *workv1alpha1.Work) {
	item := workv1alpha2.AggregatedStatusItem{
		ClusterName: binding.MemberOf(work), Status: binding.Raw(binding.ReportOf(work)), Health: workv1alpha2.ResourceHealthy,
	}
	for _, manifest := range work.Status.ManifestStatuses {
		if manifest.Health != workv1alpha1.ResourceHealthy && item.Health != workv1alpha2.ResourceUnhealthy {
			item.Health = workv1alpha2.ResourceHealth(manifest.Health)
		}
	}
	applied := metav1.Condition{Type: workv1alpha2.FullyApplied, Status: metav1.ConditionTrue, Reason: workv1alpha2.FullyAppliedSuccessReason}
	if condition := meta.FindStatusCondition(work.Status.Conditions, workv1alpha1.WorkApplied); condition != nil && condition.Status != metav1.ConditionTrue {
		item.AppliedMessage = condition.Message
		applied.Status, applied.Reason, applied.Message = metav1.ConditionFalse, workv1alpha2.FullyAppliedFailedReason, condition.Message
	}
	item.Applied = applied.Status == metav1.ConditionTrue
	meta.SetStatusCondition(&status.Conditions, applied)
	status.AggregatedStatus = []workv1alpha2.AggregatedStatusItem{item}
}

func set(status *workv1alpha2.ResourceBindingStatus, gang *binding.Gang, conditionType string, value metav1.ConditionStatus, reason, message string) bool {
	return meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: conditionType, Status: value, Reason: reason, Message: message, ObservedGeneration: gang.Generation,
	})
}
