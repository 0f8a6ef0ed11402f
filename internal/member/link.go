// Package member keeps the hub's connections to its members, and what it sees
// of each: nodes, pods, namespaces, kinds and the hub's own objects. It delivers nothing.
package member

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/workload"
)

const (
	requestTimeout = 10 * time.Second
	byWork         = "work"
)

// Link is one unbroken connection to a member. Its informers have synced by the
// time that anyone sees it. When it breaks it is thrown away, caches and all.
type Link struct {
	Name string
	// Hub is this hub's identity, and ID the member's.
	Hub, ID string
	// Since is when the informers had synced.
	Since time.Time

	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Upgrader speaks HTTP/1.1, whose connections can be taken over for a stream.
	Upgrader http.RoundTripper

	Nodes      cache.SharedIndexInformer
	Pods       cache.SharedIndexInformer
	Namespaces cache.SharedIndexInformer
	Policies   *Policies

	metadata metadata.Interface
	census   *census
	capacity *capacity
	catalog  atomic.Pointer[Catalog]
	// ctx ends with the link.
	ctx context.Context //nolint:containedctx // Work that is started later must end with the link.
}

// Context ends when the link breaks.
func (l *Link) Context() context.Context { return l.ctx }

// Catalog says which kinds the member serves now.
func (l *Link) Catalog() *Catalog { return l.catalog.Load() }

// Node returns nil for a node that the member does not have.
func (l *Link) Node(name string) *corev1.Node { return stored[*corev1.Node](l.Nodes, name) }

// Pod returns nil for a pod that the member does not have.
func (l *Link) Pod(namespace, name string) *corev1.Pod {
	return stored[*corev1.Pod](l.Pods, namespace+"/"+name)
}

// Namespace returns nil for a namespace that the member does not have.
func (l *Link) Namespace(name string) *corev1.Namespace {
	return stored[*corev1.Namespace](l.Namespaces, name)
}

// PodsOf lists the pods of a Work, by rank.
func (l *Link) PodsOf(workID string) []*corev1.Pod {
	objects, _ := l.Pods.GetIndexer().ByIndex(byWork, workID) // The index exists.
	pods := Typed[*corev1.Pod](objects)
	slices.SortFunc(pods, workload.CompareRank)
	return pods
}

// Typed gives an informer's objects their type.
func Typed[T any](objects []any) []T {
	typed := make([]T, 0, len(objects))
	for _, object := range objects {
		if t, ok := object.(T); ok {
			typed = append(typed, t)
		}
	}
	return typed
}

func stored[T any](source cache.SharedIndexInformer, key string) T {
	object, _, _ := source.GetStore().GetByKey(key) // An informer's store never fails.
	typed, _ := object.(T)
	return typed
}

// dial makes a link's clients, and sends nothing yet. The link lasts until ctx ends.
func dial(ctx context.Context, name, hub string, config *rest.Config) (*Link, error) {
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, credentialError(err.Error())
	}
	context.AfterFunc(ctx, httpClient.CloseIdleConnections)
	l := &Link{Name: name, Hub: hub, ctx: ctx, capacity: newCapacity()}
	var errs [4]error
	plain := rest.CopyConfig(config)
	plain.NextProtos = []string{"http/1.1"}
	l.Upgrader, errs[3] = rest.TransportFor(plain)
	l.Dynamic, errs[0] = dynamic.NewForConfigAndClient(config, httpClient)
	l.metadata, errs[1] = metadata.NewForConfigAndClient(config, httpClient)
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	l.Client, errs[2] = kubernetes.NewForConfigAndClient(config, httpClient)
	return l, errors.Join(errs[:]...)
}

// load reads the member's inventory.
func (l *Link) load(ctx context.Context) error {
	if _, err := l.refreshCatalog(ctx); err != nil {
		return err
	}
	if err := l.watchInventory(ctx); err != nil {
		return fmt.Errorf("reading its nodes and pods: %w", err)
	}
	if err := informer.Follow(ctx, l.Nodes, l.capacity.see); err != nil {
		return err
	}
	l.census = newCensus(l)
	l.census.follow(ctx)
	l.Since = time.Now()
	return ctx.Err()
}

func (l *Link) watchInventory(ctx context.Context) error {
	l.Nodes = coreinformers.NewNodeInformer(l.Client, 0, nil)
	l.Namespaces = coreinformers.NewNamespaceInformer(l.Client, 0, nil)
	l.Pods = coreinformers.NewPodInformer(l.Client, corev1.NamespaceAll, 0, cache.Indexers{byWork: func(object any) ([]string, error) {
		if pod, ok := object.(*corev1.Pod); ok && WorkOf(pod) != "" {
			return []string{WorkOf(pod)}, nil
		}
		return nil, nil
	}})

	// An informer retries for ever, so the first error ends the wait.
	syncing, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var checkers []cache.DoneChecker
	var others []cache.SharedIndexInformer
	l.Policies, others = l.newPolicies()
	for _, source := range append(others, l.Nodes, l.Namespaces, l.Pods) {
		err := errors.Join(source.SetTransform(trim), source.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
			fail(err)
		}))
		if err != nil {
			return err
		}
		go source.RunWithContext(ctx)
		checkers = append(checkers, source.HasSyncedChecker())
	}
	if !cache.WaitFor(syncing, "", checkers...) {
		return context.Cause(syncing)
	}
	return nil
}

// greet learns which cluster this is, once its API server is ready. Before then it may refuse a good credential.
func (l *Link) greet(ctx context.Context) (err error) {
	if err := l.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Timeout(probeTimeout).MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	l.ID, err = l.probe(ctx)
	return err
}

// probe tests the path, the store and the credential at once. A watch cannot tell a quiet member from a dead one.
func (l *Link) probe(ctx context.Context) (id string, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return Identify(ctx, l.Client)
}

// Identify gives a cluster's ID.
func Identify(ctx context.Context, cluster kubernetes.Interface) (string, error) {
	namespace, err := cluster.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	return string(namespace.UID), err
}

// WorkOf returns the permanent ID of the Work that an object belongs to, if any.
func WorkOf(object interface{ GetLabels() map[string]string }) string {
	return object.GetLabels()[workv1alpha2.WorkPermanentIDLabel]
}
