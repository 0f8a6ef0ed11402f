package member

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/propagation"
)

// census knows, by name only, every object that this hub has created on a member, whatever the hub's own records say.
type census struct {
	link *Link
	// watches is used only by the goroutine that holds the link.
	watches map[schema.GroupResource]*kindWatch

	mu sync.Mutex
	// works has the objects under the name of the Work that they were made for.
	works map[string]map[types.UID]*counted
	tell  func(work string)
}

type kindWatch struct {
	version string
	stop    context.CancelFunc
}

// counted is one object. cleared says that it is known to have gone, though its watch has yet to say so.
type counted struct {
	metav1.Object

	kind     string
	resource schema.GroupResource
	cleared  bool
}

func newCensus(link *Link) *census {
	return &census{link: link, watches: map[schema.GroupResource]*kindWatch{}, works: map[string]map[types.UID]*counted{}, tell: func(string) {}}
}

// follow watches the kinds that the catalog now lets the hub deliver, and returns once it has read them.
// One that cannot be read, as when its conversion webhook is down, is tried again and does not take the member out.
func (c *census) follow(ctx context.Context) {
	catalog, wanted := c.link.Catalog(), map[schema.GroupResource]schema.GroupVersionKind{}
	for kind, resource := range catalog.Resources {
		if name := resource.GroupResource(); resource.Allowed && kind.GroupKind() != propagation.Namespace && kind.Version > wanted[name].Version {
			wanted[name] = kind
		}
	}
	for name, watch := range c.watches {
		if wanted[name].Version != watch.version {
			watch.stop()
			delete(c.watches, name)
			c.forgetKind(name)
		}
	}
	var reading sync.WaitGroup
	for name, kind := range wanted {
		if c.watches[name] == nil {
			watching, stop := context.WithCancel(ctx)
			c.watches[name] = &kindWatch{kind.Version, stop}
			reading.Go(func() { c.watch(watching, kind.Kind, name.WithVersion(kind.Version)) })
		}
	}
	reading.Wait()
}

func (c *census) watch(ctx context.Context, kind string, resource schema.GroupVersionResource) {
	source := metadatainformer.NewFilteredMetadataInformer(c.link.metadata, resource, metav1.NamespaceAll, 0, nil, func(options *metav1.ListOptions) {
		options.LabelSelector = sealiftv1alpha1.HubLabel + "=" + c.link.Hub
	}).Informer()
	syncing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// None of these can fail before the informer runs.
	_ = source.SetTransform(keepMarks)
	_ = source.SetWatchErrorHandler(func(*cache.Reflector, error) { cancel() })
	handler, _ := source.AddEventHandler(informer.Handler(func(object metav1.Object, gone bool) {
		if ctx.Err() == nil {
			c.see(&counted{Object: object, kind: kind, resource: resource.GroupResource()}, gone)
		}
	}))
	go source.RunWithContext(ctx)
	if !cache.WaitFor(syncing, "", handler.HasSyncedChecker()) && ctx.Err() == nil {
		klog.FromContext(ctx).Error(nil, "The hub's objects of one kind are not read yet", "member", c.link.Name, "resource", resource.GroupResource())
	}
}

// keepMarks keeps what leads from an object back to its Work, if the hub itself wrote the object.
// What a member's controller makes from a user's template may have any labels, and proves nothing.
func keepMarks(event any) (any, error) {
	object, ok := event.(*metav1.PartialObjectMetadata)
	if !ok {
		return event, nil
	}
	written := slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == userAgent })
	object.Labels, object.OwnerReferences, object.Finalizers = pick(object.Labels, markLabels), nil, nil
	if !written {
		object.Annotations, object.ManagedFields = nil, nil
	} else {
		object.Annotations = pick(object.Annotations, markAnnotations)
		object.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: userAgent}} // An informer may transform an object twice.
	}
	return object, nil
}

// pick makes a new map, since one never shrinks.
func pick(all map[string]string, keys []string) map[string]string {
	picked := map[string]string{}
	for _, key := range keys {
		if value, set := all[key]; set {
			picked[key] = value
		}
	}
	return picked
}

var markLabels = []string{workv1alpha2.WorkPermanentIDLabel, sealiftv1alpha1.JobIDLabel, sealiftv1alpha1.AttemptLabel}

var markAnnotations = []string{
	workv1alpha2.WorkNameAnnotation, workv1alpha2.ResourceBindingNamespaceAnnotationKey, workv1alpha2.ResourceBindingNameAnnotationKey,
	workv1alpha2.ClusterResourceBindingAnnotationKey, sealiftv1alpha1.PlacedAnnotation,
}

func (c *census) see(object *counted, gone bool) {
	work := object.GetAnnotations()[workv1alpha2.WorkNameAnnotation]
	if work == "" {
		return
	}
	c.mu.Lock()
	if c.works[work] == nil {
		c.works[work] = map[types.UID]*counted{}
	}
	old := c.works[work][object.GetUID()]
	// A copy that was released, and is then taken up by another Work, has a new ID.
	object.cleared = old != nil && old.cleared && WorkOf(old) == WorkOf(object)
	c.works[work][object.GetUID()] = object
	if gone = gone || object.GetDeletionTimestamp() != nil; gone {
		c.drop(work, object.GetUID())
	}
	tell := c.tell
	c.mu.Unlock()
	if gone || old == nil || WorkOf(old) != WorkOf(object) {
		tell(work)
	}
}

func (c *census) drop(work string, uid types.UID) {
	if delete(c.works[work], uid); len(c.works[work]) == 0 {
		delete(c.works, work)
	}
}

func (c *census) forgetKind(resource schema.GroupResource) {
	var changed []string
	c.mu.Lock()
	for work, objects := range c.works {
		for uid, object := range objects {
			if object.resource == resource {
				c.drop(work, uid)
				changed = append(changed, work)
			}
		}
	}
	tell := c.tell
	c.mu.Unlock()
	for _, work := range changed {
		tell(work)
	}
}

// subscribe has tell called when a Work's objects come or go, and names the Works that have some now.
func (c *census) subscribe(tell func(work string)) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tell = tell
	return slices.Collect(maps.Keys(c.works))
}

// of lists a Work's objects by kind and name.
func (c *census) of(work string) []*counted {
	c.mu.Lock()
	defer c.mu.Unlock()
	objects := slices.DeleteFunc(slices.Collect(maps.Values(c.works[work])), func(object *counted) bool { return object.cleared })
	slices.SortFunc(objects, func(a, b *counted) int {
		return cmp.Or(strings.Compare(a.kind, b.kind), strings.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

// Has reports whether the member has some object that was made for a Work of this name.
func (l *Link) Has(work string) bool { return len(l.census.of(work)) > 0 }

// Cleared says that a Work's objects have gone, or are no longer the hub's. They then never pass for strays, however far a watch lags.
func (l *Link) Cleared(work string) {
	l.census.mu.Lock()
	defer l.census.mu.Unlock()
	for _, object := range l.census.works[work] {
		object.cleared = true
	}
}
