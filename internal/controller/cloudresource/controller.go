// Package cloudresource turns each CloudResource into a task for the runners, and their report into its
// status and its output Secret. It runs no module, and it alone reads and writes a team's Secrets.
package cloudresource

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/plans"
	"sealift.dev/sealift/internal/propagation"
	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/templates"
)

const kind = "CloudResource"

type reconciler struct {
	controller.Hub
	sources module.Allowed
	events  events.EventRecorder
}

// Add starts the reconciler with the manager.
func Add(mgr manager.Manager, hub controller.Hub, sources module.Allowed) error {
	r := &reconciler{hub, sources, mgr.GetEventRecorder("sealift-hub")}
	where := func(wanted func(resource *sealiftv1alpha1.CloudResource, changed client.Object) bool) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
			for _, resource := range hub.Resources(ctx, changed.GetNamespace()) {
				if wanted(&resource, changed) {
					requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&resource)})
				}
			}
			return requests
		})
	}
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	kept := where(func(resource *sealiftv1alpha1.CloudResource, _ client.Object) bool {
		return resource.DeletionTimestamp != nil || approvedToDestroy(resource, resource.Status.Proposal)
	})
	return builder.ControllerManagedBy(mgr).
		For(&sealiftv1alpha1.CloudResource{}, builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Watches(&corev1.Secret{}, controller.OwnerOfTask(kind)).
		Watches(&cloudv2beta1.CloudResourcePlan{}, where(func(resource *sealiftv1alpha1.CloudResource, plan client.Object) bool {
			return resource.Spec.Plan == plan.GetName()
		}), edited).
		Watches(&cloudv2beta1.ProvisioningPolicy{}, where(func(*sealiftv1alpha1.CloudResource, client.Object) bool { return true }), edited).
		Watches(&corev1.Namespace{}, where(func(resource *sealiftv1alpha1.CloudResource, namespace client.Object) bool {
			return resource.Namespace == namespace.GetName()
		})).
		Watches(&workloadv1beta2.AppWrapper{}, kept).
		Watches(&workv1alpha2.ResourceBinding{}, kept).
		Watches(&sealiftv1alpha1.CloudResource{}, handler.EnqueueRequestsFromMapFunc(r.othersDeleting)).
		WatchesRawSource(hub.WakeUsers(templates.Resource)).
		WithOptions(controller.Options(8)).
		Complete(r)
}

// othersDeleting has those that a resource may have kept from going.
func (r *reconciler) othersDeleting(ctx context.Context, changed client.Object) (requests []reconcile.Request) {
	if resource, ok := changed.(*sealiftv1alpha1.CloudResource); !ok || len(resource.Status.Inputs) == 0 {
		return nil
	}
	for _, other := range r.Resources(ctx, "") {
		if other.DeletionTimestamp != nil && other.UID != changed.GetUID() {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&other)})
		}
	}
	return requests
}

// state is one resource, as one look finds it.
type state struct {
	*sealiftv1alpha1.CloudResource
	*task.Task
	// current is its plan as that is now; nil if there is none.
	current *plans.Spec
	// problem is why it gets no new order, and users what keeps it from being destroyed.
	problem error
	users   []string
	inputs  []propagation.Ref
	// inTheWay says that someone else has a Secret of its output's name.
	inTheWay bool
	// refusal is why the API server would not store that Secret.
	refusal error
}

func userOf(key client.ObjectKey) templates.User {
	return templates.User{Role: templates.Resource, Ref: propagation.Ref{NamespacedName: key}}
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	s := &state{CloudResource: &sealiftv1alpha1.CloudResource{}}
	err := r.Live.Get(ctx, request.NamespacedName, s.CloudResource)
	if apierrors.IsNotFound(err) {
		r.Templates.Use(userOf(request.NamespacedName))
		return reconcile.Result{}, nil
	}
	var again time.Duration
	if err == nil {
		again, err = r.reconcile(ctx, s)
	}
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: 10 * time.Millisecond}, nil
	} else if err != nil {
		return reconcile.Result{}, fmt.Errorf("cloud resource %s: %w", request, err)
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

func (r *reconciler) reconcile(ctx context.Context, s *state) (again time.Duration, err error) {
	if s.Task, err = r.Task(ctx, s.CloudResource.UID); err != nil {
		return 0, err
	}
	if s.DeletionTimestamp == nil {
		err = r.order(ctx, s)
	} else if done, err := r.wind(ctx, s); err != nil {
		return 0, err
	} else if done {
		return r.finalize(ctx, s)
	}
	if err == nil && !s.Order.Destroy {
		err = r.publish(ctx, s)
	}
	if err != nil {
		return 0, err
	}
	return 0, errors.Join(r.report(ctx, s), s.refusal)
}

// publish never touches a Secret that is someone else's.
func (r *reconciler) publish(ctx context.Context, s *state) error {
	if s.Report.Outputs == nil {
		return nil
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.SecretName()}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Live, secret, func() error {
		if secret.UID != "" && !metav1.IsControlledBy(secret, s.CloudResource) {
			s.inTheWay = true
			return nil
		}
		secret.Labels = labels.Merge(labels.Merge(secret.Labels, s.Order.Plan.Labels), labels.Set{sealiftv1alpha1.CloudResourceLabel: string(s.CloudResource.UID)})
		secret.Data = s.Outputs().All
		return controllerutil.SetControllerReference(s.CloudResource, secret, scheme.Scheme)
	})
	switch {
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		s.refusal = err
	default:
		return err
	}
	return nil
}
