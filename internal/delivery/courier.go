// Package delivery puts a Work's objects on a member, reports what becomes of
// them, and takes them away again. It knows nothing of AppWrappers.
//
// A gang's object is created once and never mended; a template's copy is kept in step. Only
// an object that carries the Work's permanent ID is ever deleted, and always by its UID.
package delivery

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/member"
)

var podResource = corev1.SchemeGroupVersion.WithResource("pods")

// Courier delivers over one link, and lasts as long as it does.
type Courier struct {
	link *member.Link
	// wake asks for a Work, given by its permanent ID, to be looked at again.
	wake       func(workID string)
	wakeAfter  func(workID string, pause time.Duration)
	pods       *podLog
	heartbeats *heartbeats
	warnings   cache.SharedIndexInformer

	mu      sync.Mutex
	objects map[watchKey]*objectWatch
	written map[string]written // by Work
}

// New returns a courier once it has seen all of the member's pods. It calls
// wake when a Work should be looked at again, after a pause in which more news may gather.
func New(link *member.Link, wake func(workID string, pause time.Duration)) (*Courier, error) {
	c := &Courier{link: link, wakeAfter: wake, objects: map[watchKey]*objectWatch{}, written: map[string]written{}}
	// A look costs time in step with the Work's pods, so a large gang gets fewer.
	c.wake = func(workID string) { wake(workID, time.Duration(c.pods.count(workID)/10)*time.Millisecond) }
	c.pods, c.heartbeats = newPodLog(c.wake), newHeartbeats(link, c.wake)
	ctx := link.Context()
	err := errors.Join(informer.Follow(ctx, link.Pods, c.pods.see), informer.Follow(ctx, link.Nodes, c.seeNode), c.watchWarnings(ctx))
	if err != nil {
		return nil, fmt.Errorf("watching member %s: %w", link.Name, err)
	}
	return c, nil
}

// Link is the link that the courier works over.
func (c *Courier) Link() *member.Link { return c.link }

// parcel is one manifest of a Work.
type parcel struct {
	*unstructured.Unstructured

	ordinal  int
	workID   string
	resource member.Resource
	served   bool
}

func (c *Courier) unpack(work *workv1alpha1.Work) ([]parcel, error) {
	parcels := make([]parcel, len(work.Spec.Workload.Manifests))
	for i, manifest := range work.Spec.Workload.Manifests {
		p := parcel{Unstructured: &unstructured.Unstructured{}, ordinal: i, workID: member.WorkOf(work)}
		if err := p.UnmarshalJSON(manifest.Raw); err != nil {
			return nil, fmt.Errorf("reading manifest %d: %w", i, err)
		}
		p.resource, p.served = c.link.Catalog().Resources[p.GroupVersionKind()]
		parcels[i] = p
	}
	return parcels, nil
}

func (c *Courier) client(p parcel) dynamic.ResourceInterface {
	return c.link.Dynamic.Resource(p.resource.GroupVersionResource).Namespace(p.GetNamespace())
}

// Words makes a member's message fit for a status.
func Words(message string) string {
	const longest = 1024
	if len(message) > longest {
		return strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return message
}
