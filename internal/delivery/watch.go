package delivery

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	batchinformers "k8s.io/client-go/informers/batch/v1"
	schedulinginformers "k8s.io/client-go/informers/scheduling/v1beta1"
	"k8s.io/client-go/tools/cache"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/member"
)

// watchKey tells the gangs' objects of a kind from the templates' copies, of which more is kept.
type watchKey struct {
	schema.GroupVersionResource

	copies bool
}

// objectWatch follows the objects of one kind that belong to any Work.
type objectWatch struct {
	cache.SharedIndexInformer

	stop context.CancelFunc
}

// DropUnserved stops watching the kinds that the member no longer serves to the hub.
func (c *Courier) DropUnserved() {
	served := map[schema.GroupVersionResource]bool{}
	for _, resource := range c.link.Catalog().Resources {
		served[resource.GroupVersionResource] = resource.Allowed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for resource, watch := range c.objects {
		if !served[resource.GroupVersionResource] {
			watch.stop()
			delete(c.objects, resource)
			for _, object := range member.Typed[metav1.Object](watch.GetStore().List()) {
				c.wake(member.WorkOf(object))
			}
		}
	}
}

// watch starts following a kind, and does not wait: what is not in the store yet is read live.
func (c *Courier) watch(key watchKey) *objectWatch {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects[key] != nil {
		return c.objects[key]
	}
	selector, transform, wake := sealiftv1alpha1.JobIDLabel, keepStatus, c.wake
	if key.copies {
		selector, transform, wake = sealiftv1alpha1.HubLabel+"="+c.link.Hub+",!"+sealiftv1alpha1.JobIDLabel, keepContent, func(workID string) { c.wakeAfter(workID, gatherCopy) }
	}
	source := c.source(key, selector)
	// Neither call can fail before the informer runs.
	_ = source.SetTransform(transform)
	_, _ = source.AddEventHandler(informer.Handler(func(object *unstructured.Unstructured, gone bool) {
		// Its creator knows all there is to know of a gang's object with no status yet.
		if status, _ := object.Object["status"].(map[string]any); key.copies || gone || len(status) > 0 || object.GetDeletionTimestamp() != nil {
			wake(member.WorkOf(object))
		}
	}))
	ctx, stop := context.WithCancel(c.link.Context())
	go source.RunWithContext(ctx)
	c.objects[key] = &objectWatch{source, stop}
	return c.objects[key]
}

// cached is nil for an object that the watch does not have.
func (w *objectWatch) cached(p parcel) *unstructured.Unstructured {
	found, _, _ := w.GetStore().GetByKey(cache.MetaObjectToName(p).String())
	object, _ := found.(*unstructured.Unstructured)
	return object
}

// source is an informer that has not been started.
func (c *Courier) source(key watchKey, selector string) cache.SharedIndexInformer {
	narrow := func(options *metav1.ListOptions) { options.LabelSelector = selector }
	// The usual kinds come as protobuf, which the member has encoded for its controllers already.
	// That drops the fields of a newer release, so it will not do for copies.
	switch key {
	case watchKey{GroupVersionResource: batchv1.SchemeGroupVersion.WithResource("jobs")}:
		return batchinformers.NewFilteredJobInformer(c.link.Client, metav1.NamespaceAll, 0, nil, narrow)
	case watchKey{GroupVersionResource: schedulingv1beta1.SchemeGroupVersion.WithResource("podgroups")}:
		return schedulinginformers.NewFilteredPodGroupInformer(c.link.Client, metav1.NamespaceAll, 0, nil, narrow)
	}
	return dynamicinformer.NewFilteredDynamicInformer(c.link.Dynamic, key.GroupVersionResource, metav1.NamespaceAll, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}, narrow).Informer()
}

// keepStatus leaves of a gang's object, typed or not, its identity and its status. So a Secret's data is never cached.
func keepStatus(event any) (any, error) {
	object, ok := event.(metav1.Object)
	if !ok {
		return event, nil
	}
	var status any
	var err error
	switch object := object.(type) {
	case *batchv1.Job:
		status, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&object.Status)
	case *schedulingv1beta1.PodGroup:
		status, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&object.Status)
	case *unstructured.Unstructured:
		status = object.Object["status"]
	}
	kept := &unstructured.Unstructured{Object: map[string]any{"status": status}}
	kept.SetNamespace(object.GetNamespace())
	kept.SetName(object.GetName())
	kept.SetUID(object.GetUID())
	kept.SetResourceVersion(object.GetResourceVersion())
	kept.SetDeletionTimestamp(object.GetDeletionTimestamp())
	kept.SetLabels(map[string]string{workv1alpha2.WorkPermanentIDLabel: member.WorkOf(object)})
	return kept, err
}
