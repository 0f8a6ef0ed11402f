// Package appwrapper runs each AppWrapper's lifecycle. It observes the wrapper,
// its binding and its Work, asks package lifecycle, and stores the decision.
package appwrapper

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha1 "sealift.dev/sealift/api/work/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/meter"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/templates"
)

var phaseChanges = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "appwrapper_phase_total",
	Help: "How often an AppWrapper has entered each phase.",
}, []string{"namespace", "phase"})

// comesOrGoes passes over a Work's reports, which arrive through the binding.
var comesOrGoes = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	return !e.ObjectOld.GetDeletionTimestamp().Equal(e.ObjectNew.GetDeletionTimestamp()) || binding.Stale(e.ObjectOld) != binding.Stale(e.ObjectNew)
}}

type reconciler struct {
	controller.Hub

	events       events.EventRecorder
	placer       *placement.Placer
	meter        *meter.Meter
	keepFinished time.Duration
	unanswered   unanswered
	// leading is when this replica began to reconcile. Reports from before then may be old.
	leading atomic.Pointer[time.Time]
	// queue is set before the first Reconcile.
	queue controller.Queue
}

// Add starts the reconciler with the manager. Finished wrappers are deleted after keepFinished, unless it is zero.
func Add(mgr manager.Manager, hub controller.Hub, placer *placement.Placer, books *meter.Meter, keepFinished time.Duration) error {
	r := &reconciler{Hub: hub, placer: placer, meter: books, events: mgr.GetEventRecorder("sealift-hub"), keepFinished: keepFinished, unanswered: unanswered{cache.NewExpiring()}}
	return builder.ControllerManagedBy(mgr).
		For(&workloadv1beta2.AppWrapper{}).
		Watches(&workv1alpha2.ResourceBinding{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, b client.Object) []reconcile.Request {
			return wrapperOf(client.ObjectKeyFromObject(b))
		})).
		Watches(&workv1alpha1.Work{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, work client.Object) []reconcile.Request {
			return wrapperOf(binding.Of(work))
		}), builder.WithPredicates(comesOrGoes)).
		Watches(&sealiftv1alpha1.CloudResource{}, handler.EnqueueRequestsFromMapFunc(r.usersOf)).
		Watches(&workloadv1beta2.AppWrapper{}, r.Followers(&workloadv1beta2.AppWrapperList{})).
		Watches(&sealiftv1alpha1.JobArray{}, r.Followers(&workloadv1beta2.AppWrapperList{})).
		WatchesRawSource(r.WakeUsers(templates.Job)).
		WatchesRawSource(source.Func(r.watchMembers)).
		WithOptions(controller.FairOptions(16)).
		Complete(r)
}

func wrapperOf(key client.ObjectKey) []reconcile.Request {
	name, ours := strings.CutSuffix(key.Name, binding.NameSuffix)
	if !ours {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: key.Namespace, Name: name}}}
}

// watchMembers looks at a job when the health of its member changes.
func (r *reconciler) watchMembers(ctx context.Context, queue controller.Queue) error {
	r.queue = queue
	r.leading.Store(new(time.Now()))
	return r.OnHealth(ctx, func(member string) {
		for _, work := range r.WorksOn(ctx, member) {
			for _, request := range wrapperOf(binding.Of(&work)) {
				queue.Add(request)
			}
		}
	})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	j, err := r.observe(ctx, request.NamespacedName)
	if err != nil || j == nil {
		return reconcile.Result{}, err
	} else if j.orphan != nil {
		return r.dropOrphan(ctx, request.NamespacedName, j.orphan)
	}
	decision := lifecycle.Decide(j.Observation)
	if decision.Claim.First {
		if err := r.begin(ctx, j, decision); err != nil {
			return reconcile.Result{}, fmt.Errorf("job %s: %w", request, err)
		} else if !j.begun {
			return reconcile.Result{}, nil // What was in its way brings its own event.
		}
		decision = lifecycle.Decide(j.Observation)
	}
	if end := decision.End; end != nil && end.Ending != sealiftv1alpha1.EndingSucceeded && r.newsOnItsWay(ctx, j) {
		return reconcile.Result{RequeueAfter: time.Second}, nil // It mostly brings its own event first.
	}
	if until := r.unanswered.holdsUp(j, decision); !until.IsZero() {
		return controller.At(until), nil
	}
	for _, step := range []func(context.Context, *job, lifecycle.Decision) error{r.settleDoubt, r.keepResources, r.storeBinding, r.actOnWork, r.storeWrapper, r.storeResuming} {
		if err := step(ctx, j, decision); apierrors.IsConflict(err) {
			return reconcile.Result{}, nil // The newer object brings its own event.
		} else if err != nil {
			return reconcile.Result{}, fmt.Errorf("job %s: %w", request, err)
		}
	}
	return controller.At(decision.WakeAt), nil
}

// storeWrapper adds the finalizer before it writes the status, and removes it after.
func (r *reconciler) storeWrapper(ctx context.Context, j *job, decision lifecycle.Decision) error {
	wrapper := j.Gang.Wrapper
	if decision.Finalizer {
		if err := r.ChangeFinalizer(ctx, wrapper, workloadv1beta2.AppWrapperFinalizer, controllerutil.AddFinalizer); err != nil {
			return client.IgnoreNotFound(err)
		}
	}
	if r.putOff(ctx, j, decision) {
		return nil
	}
	if before := wrapper.Status; !equality.Semantic.DeepEqual(before, decision.Status) {
		wrapper.Status = decision.Status
		if err := r.Client.Status().Update(ctx, wrapper); err != nil {
			return client.IgnoreNotFound(err)
		}
		if phase := decision.Status.Phase; phase != before.Phase && phase != workloadv1beta2.AppWrapperTerminating {
			phaseChanges.WithLabelValues(wrapper.Namespace, string(phase)).Inc()
		}
		for _, news := range decision.Events {
			r.events.Eventf(wrapper, nil, corev1.EventTypeNormal, news.Reason, news.Reason, "%s", controller.Note(news.Message))
		}
	}
	if decision.Expired {
		return r.Delete(ctx, wrapper)
	}
	if !decision.Finalizer {
		return client.IgnoreNotFound(r.ChangeFinalizer(ctx, wrapper, workloadv1beta2.AppWrapperFinalizer, controllerutil.RemoveFinalizer))
	}
	return nil
}

// storeResuming gives a job that was sent before its first phase its second too, before a report can take it past that.
func (r *reconciler) storeResuming(ctx context.Context, j *job, decision lifecycle.Decision) error {
	if decision.Work != lifecycle.WorkDeliver || j.Gang.Wrapper.Status.Phase != workloadv1beta2.AppWrapperSuspended {
		return nil
	}
	return r.storeWrapper(ctx, j, lifecycle.Decide(j.Observation))
}
