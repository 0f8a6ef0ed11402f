// Package clusterapi is the hub's way to Clusters, their classes and their templates, whether it serves those
// kinds itself or upstream Cluster API does. It decides which of the two that is, and keeps the reservations
// by which no two writes to Clusters overshoot a limit together.
package clusterapi

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	localv1alpha1 "sealift.dev/sealift/api/local/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/topology"
)

// Source follows the version that the hub's API server has, on every replica.
type Source struct {
	hub  controller.Hub
	mode install.ClusterAPI

	reserving sync.Mutex

	mu sync.Mutex
	// version is empty where Clusters are not served.
	version     schema.GroupVersion
	engine      bool
	watched     sets.Set[schema.GroupVersionKind]
	subscribers []func(cluster client.ObjectKey)
}

// Add starts a Source with the manager.
func Add(ctx context.Context, mgr manager.Manager, hub controller.Hub, mode install.ClusterAPI) (*Source, error) {
	s, options := &Source{hub: hub, mode: mode, watched: sets.New[schema.GroupVersionKind]()}, controller.Options(1)
	if err := s.discover(ctx); err != nil {
		return nil, err
	}
	options.NeedLeaderElection = new(false)
	definitions := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}}
	all := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })
	return s, builder.ControllerManagedBy(mgr).Named("clusterapi").
		Watches(definitions, all).
		Watches(&sealiftv1alpha1.InstanceCatalog{}, all).
		Watches(&cloudv2beta1.ProvisioningPolicy{}, all, builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		Watches(&sealiftv1alpha1.Queue{}, all, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Namespace{}, all, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		WithOptions(options).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			defer s.tell(client.ObjectKey{})
			return reconcile.Result{}, s.follow(ctx)
		}))
}

func (s *Source) discover(ctx context.Context) error {
	definition, err := install.ClusterDefinition(ctx, s.hub.Live)
	if err != nil {
		return err
	}
	var version schema.GroupVersion
	for _, candidate := range []schema.GroupVersion{clusterv1beta1.GroupVersion, topology.V1Beta2} {
		if definition != nil && apihelpers.IsCRDConditionTrue(definition, apiextensionsv1.Established) && apihelpers.HasServedCRDVersion(definition, candidate.Version) {
			version = candidate
		}
	}
	engine := s.mode == install.Standalone && !version.Empty() && install.Ours(definition)
	s.mu.Lock()
	defer s.mu.Unlock()
	if version != s.version || engine != s.engine {
		klog.FromContext(ctx).Info("Cluster API", "version", version.Version, "ownEngine", engine)
	}
	s.version, s.engine = version, engine
	return nil
}

func (s *Source) follow(ctx context.Context) error {
	if err := s.discover(ctx); err != nil || s.Version().Empty() {
		return err
	}
	kinds := []schema.GroupVersionKind{s.Version().WithKind("Cluster"), s.Version().WithKind("ClusterClass")}
	if s.Engine() {
		kinds = append(kinds, Generated...)
	}
	for _, kind := range kinds {
		if err := s.watch(ctx, kind); err != nil {
			return fmt.Errorf("watching %s: %w", kind.Kind, err)
		}
	}
	return nil
}

// Generated are the kinds that the hub's own engine makes a cluster of.
var Generated = []schema.GroupVersionKind{
	clusterv1beta1.GroupVersion.WithKind("MachineDeployment"),
	localv1alpha1.GroupVersion.WithKind("LocalCluster"), localv1alpha1.GroupVersion.WithKind("LocalControlPlane"),
	localv1alpha1.GroupVersion.WithKind("LocalMachineTemplate"), localv1alpha1.GroupVersion.WithKind("LocalBootstrapTemplate"),
}

// Version is the one that Clusters are read and written in. It is empty where there is none.
func (s *Source) Version() schema.GroupVersion {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version
}

// Engine reports whether the hub's own engine may run now. It never does on upstream's CRDs, whatever the mode.
func (s *Source) Engine() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.engine
}

func blank(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

func (s *Source) watch(ctx context.Context, kind schema.GroupVersionKind) error {
	objects, err := s.hub.Cache.GetInformer(ctx, blank(kind))
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil || s.watched.Has(kind) {
		return err
	}
	s.watched.Insert(kind)
	_, err = objects.AddEventHandler(informer.Handler(func(object *unstructured.Unstructured, _ bool) {
		_, generated := object.GetLabels()[clusterv1beta1.OwnedLabel]
		switch {
		case kind.Kind == "Cluster":
			s.tell(client.ObjectKeyFromObject(object))
		case generated:
			s.tell(client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[clusterv1beta1.ClusterNameLabel]})
		default:
			s.tell(client.ObjectKey{})
		}
	}))
	return err
}

func (s *Source) tell(cluster client.ObjectKey) {
	s.mu.Lock()
	subscribers := s.subscribers
	s.mu.Unlock()
	for _, tell := range subscribers {
		tell(cluster)
	}
}

// Changes feeds a reconciler with the Cluster that each change is about. The empty key stands for
// all of them, and for classes, templates, catalogs, policies and queues. It comes at the start too.
func (s *Source) Changes(enqueue func(queue controller.Queue, cluster client.ObjectKey)) source.Source {
	return source.Func(func(_ context.Context, queue controller.Queue) error {
		s.mu.Lock()
		s.subscribers = append(s.subscribers, func(cluster client.ObjectKey) { enqueue(queue, cluster) })
		s.mu.Unlock()
		enqueue(queue, client.ObjectKey{})
		return nil
	})
}

// EachCluster sets up a reconciler of single Clusters, whose empty key stands for all of them. It gets nil for one that has gone.
func (s *Source) EachCluster(b *builder.Builder, one func(context.Context, client.ObjectKey, *clusterv1beta1.Cluster) (reconcile.Result, error)) error {
	var queue atomic.Pointer[controller.Queue]
	return b.WatchesRawSource(s.Changes(func(own controller.Queue, cluster client.ObjectKey) {
		queue.Store(&own)
		own.Add(reconcile.Request{NamespacedName: cluster})
	})).WithOptions(controller.Options(8)).Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		if request.Name == "" {
			all, err := s.List(ctx, s.hub.Cache, s.Version().WithKind("Cluster"))
			for _, cluster := range all {
				(*queue.Load()).Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(cluster)})
			}
			return reconcile.Result{}, err
		}
		cluster, err := s.cluster(ctx, request.NamespacedName)
		if err != nil {
			return reconcile.Result{}, err
		}
		result, err := one(ctx, request.NamespacedName, cluster)
		if apierrors.IsConflict(err) {
			return reconcile.Result{}, nil
		}
		return result, err
	}))
}
