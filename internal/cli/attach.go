package cli

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// attach shows a job's output and, while it is not running, why. A lone pod's output is as it was written.
func (a *app) attach(ctx context.Context, h *hub, job *workloadv1beta2.AppWrapper) error {
	gang, _ := workload.Parse(job)
	pods, _ := workload.Size(gang.Demand())
	out := func(line []byte) error {
		if note, isNote := bytes.CutPrefix(line, []byte("[sealift] ")); isNote {
			a.tell("%s", bytes.TrimSpace(note))
			return nil
		}
		if _, text, prefixed := bytes.Cut(line, []byte("] ")); pods == 1 && prefixed {
			line = text
		}
		_, err := a.Out.Write(line)
		return err
	}
	name, logs, narrate := job.Name, make(chan error, 1), a.narrator(ctx, h)
	go func() { logs <- h.jobLogs(ctx, name, logFlags{follow: true, rank: -1, tail: -1}, out) }()
	err := h.follow(ctx, []*workloadv1beta2.AppWrapper{job}, func(job *workloadv1beta2.AppWrapper, gone bool) bool {
		over := gone || job.Status.Phase.Final()
		if !over {
			narrate(job)
		}
		return over
	})
	if err != nil {
		return err
	}
	// A job that printed nothing, or never started, has no log.
	if err := <-logs; err != nil && !apierrors.IsBadRequest(err) && !apierrors.IsNotFound(err) {
		a.tell("Its log is incomplete: %s.", explain(err))
	}
	failure := exitError{1, verdict(job, 0)}
	if failure.cause == nil {
		return nil
	}
	if view, err := h.gang(ctx, name); err == nil && len(view.Attempts) > 0 {
		if fault := view.Attempts[len(view.Attempts)-1].Fault; fault != nil && fault.ExitCode > 0 && fault.ExitCode < 256 {
			failure.code = int(fault.ExitCode)
		}
	}
	return failure
}

// narrator says what keeps a job from running, whenever that changes.
func (a *app) narrator(ctx context.Context, h *hub) func(*workloadv1beta2.AppWrapper) {
	shown, noted := "", false
	return func(job *workloadv1beta2.AppWrapper) {
		situation := lifecycle.Situation(job)
		healthy := job.Status.Phase == workloadv1beta2.AppWrapperRunning && !meta.IsStatusConditionTrue(job.Status.Conditions, string(workloadv1beta2.Unhealthy))
		if healthy || slices.Contains([]string{shown, "", lifecycle.Unscheduled}, situation) {
			return
		}
		view, err := h.gang(ctx, job.Name)
		if shown = situation; err == nil && len(view.Members) > 0 && job.Status.Phase == workloadv1beta2.AppWrapperSuspended {
			_ = printWhy(a.ErrOut, view)
		} else {
			a.tell("%s: %s", job.Name, situation)
		}
		if err == nil && view.StandIn && !noted {
			noted = true
			a.tell(standInNote)
		}
	}
}

// attachArray shows the output of every index and, while none runs, why.
func (a *app) attachArray(ctx context.Context, h *hub, sweep *sealiftv1alpha1.JobArray) error {
	var watches sync.WaitGroup
	watching, stop := context.WithCancel(ctx)
	name, indexes := sweep.Name, indexesOf(sweep)
	itself := []client.ListOption{client.InNamespace(sweep.Namespace), client.MatchingFields{metav1.ObjectNameField: name}}
	// Both watches end only when they are stopped.
	watches.Go(func() {
		shown := ""
		_ = each(watching, h, &sealiftv1alpha1.JobArrayList{}, itself, func(now *sealiftv1alpha1.JobArray, _ bool) bool {
			if message := now.Status.Message; message != shown && !now.Phase().Final() && now.Phase() != sealiftv1alpha1.ArrayPaused {
				if shown = message; message != "" {
					a.tell("%s is %s: %s", name, now.Status.Phase, message)
				}
			}
			return false
		})
	})
	watches.Go(func() {
		placed, begun, narrate := sets.New[string](), false, a.narrator(watching, h)
		_ = each(watching, h, &workloadv1beta2.AppWrapperList{}, indexes, func(job *workloadv1beta2.AppWrapper, gone bool) bool {
			switch phase := job.Status.Phase; {
			case gone || phase.Final() || phase == workloadv1beta2.AppWrapperEmpty:
				placed.Delete(job.Name)
			case phase == workloadv1beta2.AppWrapperSuspended:
				if placed.Delete(job.Name); len(placed) == 0 && !job.Spec.Suspend {
					narrate(job)
				}
			default:
				if placed.Insert(job.Name); !begun || meta.IsStatusConditionTrue(job.Status.Conditions, string(workloadv1beta2.Unhealthy)) {
					narrate(job)
				}
				begun = true
			}
			return false
		})
	})
	err := a.arrayLogs(ctx, h, sweep, logFlags{follow: true, rank: -1, tail: -1})
	stop()
	watches.Wait()
	return cmp.Or(err, a.awaitArray(ctx, h, sweep, a.ErrOut))
}
