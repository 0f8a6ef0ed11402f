package plain

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/member"
)

const (
	// gather bounds the writes that a large Job's counts cost.
	gather = 500 * time.Millisecond
	// askWithin keeps a member that hangs from holding an outcome back.
	askWithin = 3 * time.Second
)

type watchKey struct {
	link *member.Link
	kind schema.GroupVersionKind
}

// copies has each object's copy as it was last seen on a member, even once it has been torn down there.
type copies struct {
	wake func(key, time.Duration)

	mu      sync.Mutex
	watched sets.Set[watchKey]
	latest  map[key]*unstructured.Unstructured
}

// watchLabelled follows, until ctx ends, the metadata and status of a cluster's objects that have a label.
func watchLabelled(ctx context.Context, cluster dynamic.Interface, kind schema.GroupVersionKind, label string, see func(*unstructured.Unstructured, bool)) {
	objects := dynamicinformer.NewFilteredDynamicInformer(cluster, resourceOf(kind), metav1.NamespaceAll, 0, nil, func(options *metav1.ListOptions) { options.LabelSelector = label }).Informer()
	// Neither call can fail before the informer runs.
	_ = objects.SetTransform(keepStatus)
	_, _ = objects.AddEventHandler(informer.Handler(see))
	go objects.RunWithContext(ctx)
}

func keepStatus(event any) (any, error) {
	if object, ok := event.(*unstructured.Unstructured); ok {
		object.SetManagedFields(nil)
		object.SetAnnotations(nil)
		delete(object.Object, "spec")
	}
	return event, nil
}

func (c *copies) watch(w watchKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watched.Has(w) {
		return
	}
	c.watched.Insert(w)
	context.AfterFunc(w.link.Context(), func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watched.Delete(w)
	})
	watchLabelled(w.link.Context(), w.link.Dynamic, w.kind, sealiftv1alpha1.PlainLabel, func(object *unstructured.Unstructured, gone bool) {
		// The pods of a copy that is being torn down fail, which says nothing of the job.
		if gone || object.GetDeletionTimestamp() != nil {
			return
		}
		k := key{w.kind, client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[workloadv1beta2.AppWrapperLabel]}}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.latest[k] = object
		c.wake(k, gather)
	})
}

func (c *copies) get(k key) *unstructured.Unstructured {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest[k]
}

func (c *copies) forget(k key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.latest, k)
}

// copyOf is nil unless that of the wrapper's latest attempt has been seen. For the last counts, it asks the member.
func (r *reconciler) copyOf(ctx context.Context, k key, wrapper *workloadv1beta2.AppWrapper) *unstructured.Unstructured {
	var stored workv1alpha2.ResourceBinding
	if r.Cache.Get(ctx, binding.Key(k.ObjectKey), &stored) != nil || len(stored.Spec.Clusters) == 0 {
		return nil
	}
	attempt, found := sealiftv1alpha1.AttemptID(wrapper.UID, binding.AttemptOf(&stored)), r.copies.get(k)
	if link := r.Members.State(stored.Spec.Clusters[0].Name).Link; link != nil {
		if r.copies.watch(watchKey{link, k.kind}); wrapper.Status.Phase.Final() {
			ctx, cancel := context.WithTimeout(ctx, askWithin)
			defer cancel()
			list, err := link.Dynamic.Resource(resourceOf(k.kind)).Namespace(k.Namespace).List(ctx, metav1.ListOptions{LabelSelector: workv1alpha2.WorkPermanentIDLabel + "=" + attempt})
			if err == nil && len(list.Items) > 0 {
				found = &list.Items[0]
			}
		}
	}
	if found == nil || member.WorkOf(found) != attempt {
		return nil
	}
	return found
}
