package appwrapper

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/lifecycle"
)

// settleDoubt reads live what a decision cannot take from the cache, and gives a conflict if the cache is behind.
func (r *reconciler) settleDoubt(ctx context.Context, j *job, decision lifecycle.Decision) error {
	switch decision.Doubt {
	case lifecycle.DoubtNoWork:
		var work workv1alpha1.Work
		if err := r.Live.Get(ctx, j.binding.WorkKey(), &work); err != nil || binding.Stale(&work) {
			return client.IgnoreNotFound(err)
		}
	case lifecycle.DoubtBinding:
		var live workv1alpha2.ResourceBinding
		err := r.Live.Get(ctx, binding.Key(client.ObjectKeyFromObject(j.Gang.Wrapper)), &live)
		if err != nil || (j.binding != nil && live.ResourceVersion == j.binding.ResourceVersion) {
			return client.IgnoreNotFound(err)
		}
	case lifecycle.DoubtWrapper:
		var live workloadv1beta2.AppWrapper
		if err := r.Live.Get(ctx, client.ObjectKeyFromObject(j.Gang.Wrapper), &live); client.IgnoreNotFound(err) != nil || live.ResourceVersion == j.Gang.Wrapper.ResourceVersion {
			return err
		}
	case lifecycle.DoubtNone:
		return nil
	}
	return cacheIsBehind(j)
}

// confirmPlacement gives a conflict unless the API server has the placement that an attempt is about to be sent by.
func (r *reconciler) confirmPlacement(ctx context.Context, j *job) error {
	if j.begun {
		return nil
	}
	var live workv1alpha2.ResourceBinding
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(j.binding), &live); err != nil {
		return err
	}
	if live.UID != j.binding.UID || live.Generation != j.binding.Generation || !equality.Semantic.DeepEqual(live.Annotations, j.binding.Annotations) {
		return cacheIsBehind(j)
	}
	return nil
}

var errStale = errors.New("the cache is behind")

// cacheIsBehind drops a decision. The newer object brings its own event.
func cacheIsBehind(j *job) error {
	return apierrors.NewConflict(workv1alpha2.GroupVersion.WithResource(workv1alpha2.ResourcePluralResourceBinding).GroupResource(), j.Gang.Wrapper.Name, errStale)
}
