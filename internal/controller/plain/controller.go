// Package plain runs the Jobs and JobSets that are created on the hub with a queue label. Each gets a
// wrapper of its own name, and its status follows that wrapper and its copy on the member.
package plain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/plainjob"
	"sealift.dev/sealift/internal/workload"
)

type key struct {
	kind schema.GroupVersionKind
	client.ObjectKey
}

type reconciler struct {
	controller.Hub
	objects dynamic.Interface
	events  events.EventRecorder
	copies  *copies
}

// Add starts the reconciler with the manager.
func Add(mgr manager.Manager, hub controller.Hub, objects dynamic.Interface) error {
	r := &reconciler{Hub: hub, objects: objects, events: mgr.GetEventRecorder("sealift-hub")}
	return builder.TypedControllerManagedBy[key](mgr).Named("plain").WatchesRawSource(source.TypedFunc[key](r.watch)).WithOptions(controller.TypedOptions[key](8)).Complete(r)
}

func resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	plural, _ := workload.Plural(kind)
	return kind.GroupVersion().WithResource(plural)
}

// watch leaves out the objects that have no queue label, and JobSets until the hub has that CRD.
func (r *reconciler) watch(ctx context.Context, queue workqueue.TypedRateLimitingInterface[key]) error {
	r.copies = &copies{wake: queue.AddAfter, watched: sets.New[watchKey](), latest: map[key]*unstructured.Unstructured{}}
	follow := func(kind schema.GroupVersionKind) {
		watchLabelled(ctx, r.objects, kind, sealiftv1alpha1.QueueLabel, func(object *unstructured.Unstructured, _ bool) {
			queue.Add(key{kind, client.ObjectKeyFromObject(object)})
		})
	}
	follow(plainjob.Job)
	var followSets sync.Once
	definitions := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}}
	return errors.Join(
		controller.Follow(ctx, r.Hub, definitions, func(definition *metav1.PartialObjectMetadata, _ bool) {
			if definition.Name == resourceOf(plainjob.JobSet).GroupResource().String() {
				followSets.Do(func() { follow(plainjob.JobSet) })
			}
		}),
		controller.Follow(ctx, r.Hub, &workloadv1beta2.AppWrapper{}, func(wrapper *workloadv1beta2.AppWrapper, _ bool) {
			if owner := plainjob.Owner(wrapper); owner != nil {
				queue.Add(key{schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), client.ObjectKeyFromObject(wrapper)})
			} else if wrapper.DeletionTimestamp != nil && slices.Contains(wrapper.Finalizers, sealiftv1alpha1.OutcomeFinalizer) && wrapper.Labels[sealiftv1alpha1.ArrayLabel] == "" {
				queue.Add(key{plainjob.Job, client.ObjectKeyFromObject(wrapper)}) // It has been orphaned.
			}
		}),
	)
}

// Reconcile reads the wrapper before the object, and that live: an outcome is in the status before its wrapper goes.
func (r *reconciler) Reconcile(ctx context.Context, k key) (reconcile.Result, error) {
	wrapper := &workloadv1beta2.AppWrapper{}
	err := client.IgnoreNotFound(r.Client.Get(ctx, k.ObjectKey, wrapper))
	object, getErr := r.objects.Resource(resourceOf(k.kind)).Namespace(k.Namespace).Get(ctx, k.Name, metav1.GetOptions{})
	if err := errors.Join(err, client.IgnoreNotFound(getErr)); err != nil {
		return reconcile.Result{}, err
	}
	live := getErr == nil && plainjob.Ours(object) && object.GetDeletionTimestamp() == nil && !plainjob.Ended(object)
	switch owner := plainjob.Owner(wrapper); {
	case live && wrapper.UID == "":
		err = r.create(ctx, object)
	case live && metav1.IsControlledBy(wrapper, object):
		err = r.keep(ctx, k, object, wrapper)
	case wrapper.DeletionTimestamp != nil && wrapper.Labels[sealiftv1alpha1.ArrayLabel] == "" && (owner == nil || owner.Kind == k.kind.Kind):
		err = controller.IgnoreStale(r.ChangeFinalizer(ctx, wrapper, sealiftv1alpha1.OutcomeFinalizer, controllerutil.RemoveFinalizer))
	case owner != nil && owner.Kind == k.kind.Kind && (getErr != nil || object.GetUID() != owner.UID):
		err = r.Delete(ctx, wrapper)
	case live:
		err = r.refuse(object, fmt.Errorf("it waits for the job %s, which has its name, to go", wrapper.Name))
	}
	if !live {
		r.copies.forget(k)
	}
	if apierrors.IsConflict(err) {
		return reconcile.Result{}, nil // The newer object brings its own event.
	} else if err != nil {
		return reconcile.Result{}, fmt.Errorf("%s %s: %w", k.kind.Kind, k.ObjectKey, err)
	}
	return reconcile.Result{}, nil
}

func (r *reconciler) refuse(object *unstructured.Unstructured, cause error) error {
	if cause != nil {
		r.events.Eventf(object, nil, corev1.EventTypeWarning, "NotStarted", "Wrap", "%s", controller.Note(cause.Error()))
	}
	return cause
}

func (r *reconciler) create(ctx context.Context, object *unstructured.Unstructured) error {
	wrapper, err := plainjob.Wrap(object)
	if err == nil {
		err = client.IgnoreAlreadyExists(r.Client.Create(ctx, wrapper))
	}
	return r.refuse(object, err)
}

func (r *reconciler) keep(ctx context.Context, k key, object *unstructured.Unstructured, wrapper *workloadv1beta2.AppWrapper) error {
	wanted, err := plainjob.Wrap(object)
	if err != nil {
		return err
	}
	next := plainjob.Follow(wrapper, wanted)
	if wrapper.DeletionTimestamp == nil && !equality.Semantic.DeepEqual(next, wrapper) {
		if err := r.Client.Patch(ctx, next, client.MergeFrom(wrapper)); err != nil {
			return r.refuse(object, err)
		}
	}
	changed, err := plainjob.Run{Now: time.Now(), Wrapper: next, Copy: r.copyOf(ctx, k, next)}.Update(object)
	if err == nil && changed {
		_, err = r.objects.Resource(resourceOf(k.kind)).Namespace(k.Namespace).UpdateStatus(ctx, object, metav1.UpdateOptions{})
	}
	return client.IgnoreNotFound(err)
}
