// Package cluster is the hub's own engine: it keeps a Cluster's generated objects as its topology says, and writes
// the status of Clusters and classes. It does nothing where upstream Cluster API is installed.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/topology"
)

type engine struct {
	controller.Hub
	source *clusterapi.Source
	events events.EventRecorder
}

// Add starts the reconcilers with the manager.
func Add(mgr manager.Manager, hub controller.Hub, source *clusterapi.Source) error {
	e := &engine{hub, source, mgr.GetEventRecorder("sealift-hub")}
	classes := source.Changes(func(queue controller.Queue, cluster client.ObjectKey) {
		if cluster.Name == "" {
			queue.Add(reconcile.Request{})
		}
	})
	return errors.Join(
		source.EachCluster(builder.ControllerManagedBy(mgr).Named("cluster"), e.reconcile),
		builder.ControllerManagedBy(mgr).Named("clusterclass").WatchesRawSource(classes).WithOptions(controller.Options(1)).Complete(reconcile.Func(e.reportClasses)),
	)
}

func (e *engine) reconcile(ctx context.Context, _ client.ObjectKey, cluster *clusterv1beta1.Cluster) (reconcile.Result, error) {
	if cluster == nil || cluster.Spec.Topology == nil || !e.source.Engine() {
		return reconcile.Result{}, nil
	}
	var objects []*unstructured.Unstructured
	for _, kind := range clusterapi.Generated {
		more, err := e.source.List(ctx, e.Live, kind, client.InNamespace(cluster.Namespace), client.MatchingLabels(topology.ClusterLabels(cluster.Name)))
		if objects = append(objects, more...); err != nil {
			return reconcile.Result{}, err
		}
	}
	current, problem := topology.Observe(cluster, objects)
	var steps topology.Steps
	var err error
	switch {
	case cluster.IsPaused():
	case cluster.DeletionTimestamp != nil:
		err = e.tearDown(ctx, cluster, current)
	case problem == nil:
		library, failure := e.source.Library(ctx, e.Cache)
		if steps, problem = plan(library, cluster, current); failure() != nil {
			return reconcile.Result{}, failure()
		}
		if problem == nil && len(steps.Create)+len(steps.Update) > 0 {
			problem, err = e.source.CheckRotation(ctx, cluster, current)
		}
		if problem == nil && err == nil {
			err = e.take(ctx, cluster, steps)
		}
	}
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		problem = err
	} else if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if status := current.Status(cluster, steps, problem, time.Now()); !equality.Semantic.DeepEqual(status, cluster.Status) {
		err = errors.Join(err, e.report(ctx, cluster, status, problem))
	}
	return reconcile.Result{}, err
}

func plan(library provision.Library, cluster *clusterv1beta1.Cluster, current *topology.Current) (topology.Steps, error) {
	class, err := library.Class(cluster.Namespace, cluster.Spec.Topology.Class)
	if err == nil {
		err = topology.NeedsUpstream(class)
	}
	if err != nil {
		return topology.Steps{}, err
	}
	return current.Plan(cluster, class, library.Templates)
}

// take writes the Cluster first, so that its finalizer is there before anything that it must wait for.
func (e *engine) take(ctx context.Context, cluster *clusterv1beta1.Cluster, steps topology.Steps) error {
	controllerutil.AddFinalizer(steps.Cluster, clusterv1beta1.ClusterFinalizer)
	if err := e.source.Patch(ctx, cluster, steps.Cluster); err != nil {
		return err
	}
	*cluster = *steps.Cluster
	for _, object := range steps.Create {
		if err := e.Live.Create(ctx, object); err != nil {
			return fmt.Errorf("creating %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	for _, object := range steps.Update {
		if err := e.Live.Update(ctx, object); err != nil {
			return fmt.Errorf("changing %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return e.deleteAll(ctx, steps.Delete)
}

func (e *engine) deleteAll(ctx context.Context, objects []*unstructured.Unstructured) (err error) {
	for _, object := range objects {
		err = errors.Join(err, e.Delete(ctx, object))
	}
	return err
}

// tearDown lets the member leave the fleet first, while the hub can still fetch its jobs' logs.
func (e *engine) tearDown(ctx context.Context, cluster *clusterv1beta1.Cluster, current *topology.Current) error {
	if controllerutil.ContainsFinalizer(cluster, sealiftv1alpha1.JoinFinalizer) {
		return nil
	}
	if next := current.Teardown(); len(next) > 0 {
		return e.deleteAll(ctx, next)
	}
	before := cluster.DeepCopy()
	controllerutil.RemoveFinalizer(cluster, clusterv1beta1.ClusterFinalizer)
	return e.source.Patch(ctx, before, cluster)
}
