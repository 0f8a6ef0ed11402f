package appwrapper

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/lifecycle"
)

// dropOrphan clears the binding of a wrapper that has gone with no finalizer. A waiting wrapper has
// none, a running one's may have been taken off, and the hub may have died before it added one.
func (r *reconciler) dropOrphan(ctx context.Context, key client.ObjectKey, orphan *workv1alpha2.ResourceBinding) (reconcile.Result, error) {
	if !binding.IsGang(orphan) {
		return reconcile.Result{}, nil
	}
	if orphan.DeletionTimestamp == nil {
		if gone, err := r.wrapperHasGone(ctx, key, orphan); !gone {
			return reconcile.Result{}, err
		}
		return reconcile.Result{}, r.Delete(ctx, orphan)
	}

	// The binding holds its room and its name until its Work has gone, which one on a lost member cannot.
	works, err := r.WorksOf(ctx, client.ObjectKeyFromObject(orphan))
	if err != nil || len(works) == 0 {
		return reconcile.Result{}, err
	}
	gang, err := binding.Read(orphan)
	if err != nil {
		return reconcile.Result{}, err
	}
	work := &works[0]
	stopped, wakeAt := lifecycle.Orphan{
		Member: r.Health(ctx, binding.MemberOf(work)), Released: gang.Plan == nil && gang.HasEnded(binding.AttemptOf(work)),
		Exclusive: work.Annotations[sealiftv1alpha1.ForceAfterAnnotation] == sealiftv1alpha1.ForceNever,
	}.Stopped(time.Now())
	if !stopped || work.DeletionTimestamp == nil {
		return controller.At(wakeAt), nil
	}
	if gone, err := r.wrapperHasGone(ctx, key, orphan); !gone {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, r.Annotate(ctx, work, sealiftv1alpha1.StaleAnnotation, "true")
}

func (r *reconciler) wrapperHasGone(ctx context.Context, key client.ObjectKey, orphan *workv1alpha2.ResourceBinding) (bool, error) {
	var wrapper workloadv1beta2.AppWrapper
	err := client.IgnoreNotFound(r.Live.Get(ctx, key, &wrapper))
	return err == nil && wrapper.UID != orphan.Spec.Resource.UID, err
}
