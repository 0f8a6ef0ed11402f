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
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"

	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/member"
)

const (
	// keptDecoded is how many Works' decoded manifests a courier keeps, and largestKept the bytes of the largest.
	keptDecoded = 32
	largestKept = 16 << 10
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
	// decoded has the manifests of the gangs that were last looked at, since each is looked at many times as it starts.
	decoded *lru.Cache

	mu      sync.Mutex
	objects map[watchKey]*objectWatch
	written map[string]written // by Work
}

// New returns a courier once it has seen all of the member's pods. It calls
// wake when a Work should be looked at again, after a pause in which more news may gather.
func New(link *member.Link, wake func(workID string, pause time.Duration)) (*Courier, error) {
	c := &Courier{link: link, wakeAfter: wake, objects: map[watchKey]*objectWatch{}, written: map[string]written{}, decoded: lru.New(keptDecoded)}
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
	manifests, err := c.decode(work)
	parcels := make([]parcel, len(manifests))
	for i, manifest := range manifests {
		parcels[i] = parcel{Unstructured: manifest, ordinal: i, workID: member.WorkOf(work)}
		parcels[i].resource, parcels[i].served = c.link.Catalog().Resources[manifest.GroupVersionKind()]
	}
	return parcels, err
}

// decode gives a Work's manifests. A gang's may be those of an earlier call.
func (c *Courier) decode(work *workv1alpha1.Work) ([]*unstructured.Unstructured, error) {
	type version struct {
		uid        types.UID
		generation int64
	}
	key := version{work.UID, work.Generation}
	kept, _ := c.decoded.Get(key)
	if manifests, ok := kept.([]*unstructured.Unstructured); ok {
		return manifests, nil
	}
	manifests, size := make([]*unstructured.Unstructured, len(work.Spec.Workload.Manifests)), 0
	for i, manifest := range work.Spec.Workload.Manifests {
		manifests[i], size = &unstructured.Unstructured{}, size+len(manifest.Raw)
		if err := manifests[i].UnmarshalJSON(manifest.Raw); err != nil {
			return nil, fmt.Errorf("reading manifest %d: %w", i, err)
		}
	}
	if binding.ForGang(work) && size <= largestKept {
		c.decoded.Add(key, manifests)
	}
	return manifests, nil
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
