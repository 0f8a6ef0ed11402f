package appwrapper

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/propagation"
)

// keepResources creates a job's CloudResources when it first seeks room, and deletes them once it has ended and its
// other components have gone. Those of a job that is deleted go with it, as their owner.
func (r *reconciler) keepResources(ctx context.Context, j *job, decision lifecycle.Decision) error {
	wrapper := j.Gang.Wrapper
	over := wrapper.Status.Phase.Final() && j.work == nil
	if !over && (decision.Claim.Room != lifecycle.RoomSeek || j.begun) {
		return nil
	}
	for _, wanted := range j.Gang.Resources() {
		var stored sealiftv1alpha1.CloudResource
		err := r.Cache.Get(ctx, client.ObjectKeyFromObject(wanted), &stored)
		switch {
		case over && err == nil && metav1.IsControlledBy(&stored, wrapper):
			err = r.Delete(ctx, &stored)
		case !over && apierrors.IsNotFound(err):
			err = client.IgnoreAlreadyExists(r.Live.Create(ctx, wanted))
		}
		if client.IgnoreNotFound(err) != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return fmt.Errorf("keeping CloudResource %s: %w", wanted.Name, err)
		}
	}
	return nil
}

// usersOf maps a CloudResource to the jobs that name its Secret, or wait for one of its name.
func (r *reconciler) usersOf(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
	if resource, ok := changed.(*sealiftv1alpha1.CloudResource); ok {
		bindings, _ := r.Dependents(ctx, propagation.SecretRef(resource.Namespace, resource.SecretName()))
		for i := range bindings {
			requests = append(requests, wrapperOf(client.ObjectKeyFromObject(&bindings[i]))...)
		}
	}
	return requests
}
