// Package provisioner makes, resizes and deletes the Clusters of the queues that may have them. It writes
// only Clusters and its record of setbacks, and on their members cordons the nodes that are about to go.
// Every replica can say what it would do.
package provisioner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/scheduler"
)

const (
	// gather lets gangs that come together share their first order.
	gather = 250 * time.Millisecond
	// raced is how soon to look again after losing to another request that is not stored yet.
	raced = time.Second
)

// Provisioner decides for all clusters at once.
type Provisioner struct {
	controller.Hub
	source  *clusterapi.Source
	placer  *placement.Placer
	events  events.EventRecorder
	planner provision.Planner
	// roused says that a look is due already.
	roused atomic.Bool
}

// Add starts one with the manager.
func Add(mgr manager.Manager, hub controller.Hub, source *clusterapi.Source, placer *placement.Placer) (*Provisioner, error) {
	p := &Provisioner{Hub: hub, source: source, placer: placer, events: mgr.GetEventRecorder("sealift-hub")}
	var listen sync.Once
	return p, builder.ControllerManagedBy(mgr).Named("provisioner").
		WatchesRawSource(source.Changes(func(queue controller.Queue, _ client.ObjectKey) {
			rouse := func() {
				if !p.roused.Swap(true) {
					queue.AddAfter(reconcile.Request{}, gather)
				}
			}
			listen.Do(func() { placer.OnChange(rouse) })
			rouse()
		})).
		WithOptions(controller.Options(1)).
		Complete(p)
}

// Outlook says what a gang that has no room can expect. It changes nothing.
func (p *Provisioner) Outlook(ctx context.Context, gang scheduler.Gang) (provision.Outlook, error) {
	o, err := p.observe(ctx, p.Cache, p.placer.DraftFor(gang))
	if err != nil {
		return provision.Outlook{}, err
	}
	outlook := new(provision.Planner).Decide(o.Observation).Outlooks[gang.ID]
	return outlook, o.estate.Failure()
}

// Reconcile decides from the cache, and again from live reads before it writes to a Cluster.
func (p *Provisioner) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	p.roused.Store(false)
	made, err := p.source.List(ctx, p.Cache, p.source.Version().WithKind("Cluster"), client.HasLabels{sealiftv1alpha1.ProvisionedLabel}, client.UnsafeDisableDeepCopy)
	if err != nil || (len(made) == 0 && !p.placer.Provisions()) {
		return reconcile.Result{}, err
	}
	var o *observation
	var decision *provision.Decision
	for _, from := range []client.Reader{p.Cache, p.Live} {
		draft, err := p.placer.NextDraft(ctx)
		if err != nil || draft.Draft == nil || len(made)+len(draft.Wants) == 0 {
			return reconcile.Result{}, err
		}
		if o, err = p.observe(ctx, from, draft); err != nil {
			return reconcile.Result{}, err
		}
		if decision = p.planner.Decide(o.Observation); o.estate.Failure() != nil {
			return reconcile.Result{}, o.estate.Failure()
		}
		if !decision.Acts() {
			break
		}
	}
	err = p.act(ctx, o, decision)
	if apierrors.HasStatusCause(err, clusterapi.LimitCause) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return reconcile.Result{RequeueAfter: raced}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	return controller.At(decision.WakeAt), nil
}

func (p *Provisioner) act(ctx context.Context, o *observation, d *provision.Decision) error {
	if err := o.setbacks.Store(ctx, d.Setbacks); err != nil {
		return err
	}
	errs := []error{p.cordon(ctx, d.Release, false), p.cordon(ctx, d.Retire, true)}
	write := func(change provision.Change, action string, whole bool, store func(*unstructured.Unstructured) error) {
		object := p.source.Encode(change.Cluster)
		idle, err := p.stillIdle(ctx, change, o.isWork(change), whole)
		if idle {
			err = store(object)
		}
		switch {
		case err == nil && idle && change.Reason != "":
			klog.FromContext(ctx).Info(action+" a Cluster", "cluster", klog.KObj(change), "reason", change.Reason)
			p.events.Eventf(object, nil, corev1.EventTypeNormal, action, action, "%s", controller.Note(change.Reason))
		case (apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err)) && !apierrors.HasStatusCause(err, clusterapi.LimitCause):
			d.Setbacks.Note(change.Blame, "the hub's API server refused it: "+err.Error(), o.Now)
		}
		errs = append(errs, err)
	}
	for _, change := range d.Delete {
		write(change, "Deleting", true, func(object *unstructured.Unstructured) error { return p.Delete(ctx, object) })
	}
	for _, change := range d.Update {
		write(change, "Resizing", false, func(*unstructured.Unstructured) error { return p.source.Patch(ctx, change.Before, change.Cluster) })
	}
	for _, change := range d.Create {
		write(change, "Creating", false, func(object *unstructured.Unstructured) error { return p.Live.Create(ctx, object) })
	}
	return errors.Join(append(errs, o.setbacks.Store(ctx, d.Setbacks))...)
}

// stillIdle asks the member itself, since the watch of its pods may lag behind that of its nodes.
func (p *Provisioner) stillIdle(ctx context.Context, change provision.Change, isWork workTest, whole bool) (bool, error) {
	link := p.Members.State(change.Name).Link
	if !change.Joined || (!whole && len(change.Vacates) == 0) {
		return true, nil
	} else if link == nil {
		return false, nil
	}
	pods, err := link.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	claims, err := link.Client.CoreV1().PersistentVolumeClaims("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		return running(&pod) && isWork(&pod) && (whole || slices.Contains(change.Vacates, pod.Spec.NodeName))
	}) && !slices.ContainsFunc(claims.Items, func(claim corev1.PersistentVolumeClaim) bool { return whole && isWork(&claim) }), nil
}

func (p *Provisioner) cordon(ctx context.Context, nodes map[string][]string, retiring bool) error {
	label := "null"
	if retiring {
		label = `"true"`
	}
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:%s}},"spec":{"unschedulable":%t}}`, sealiftv1alpha1.RetiringLabel, label, retiring)
	var errs []error
	for member, names := range nodes {
		for link := p.Members.State(member).Link; link != nil && len(names) > 0; names = names[1:] {
			if _, err := link.Client.CoreV1().Nodes().Patch(ctx, names[0], types.MergePatchType, patch, metav1.PatchOptions{}); client.IgnoreNotFound(err) != nil {
				errs = append(errs, fmt.Errorf("cordoning node %s of %s: %w", names[0], member, err))
			}
		}
	}
	return errors.Join(errs...)
}
