package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/array"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// array is nil unless there is one of that name.
func (h *hub) array(ctx context.Context, key client.ObjectKey) *sealiftv1alpha1.JobArray {
	if found := new(sealiftv1alpha1.JobArray); !strings.Contains(key.Name, "/") && h.Get(ctx, key, found) == nil {
		return found
	}
	return nil
}

// counts says how far an array has come.
func counts(sweep *sealiftv1alpha1.JobArray) string {
	s := sweep.Status
	text := fmt.Sprintf("%d of %d succeeded", s.Succeeded, s.Total)
	for i, count := range []int32{s.Failed, s.Running, s.Total - s.Succeeded - s.Failed - s.Running} {
		if count > 0 {
			text += fmt.Sprintf(", %d %s", count, []string{"failed", "running", "waiting"}[i])
		}
	}
	return text
}

func arraySummary(sweep *sealiftv1alpha1.JobArray) viewsv1alpha1.JobSummary {
	gang, _ := workload.Parse(array.Template(sweep)) // What could be read of it is worth showing.
	pods, gpus := workload.Size(gang.Demand())
	phase := "New"
	if sweep.Status.Phase != "" {
		phase = fmt.Sprintf("%s (%s)", sweep.Status.Phase, counts(sweep))
	}
	return viewsv1alpha1.JobSummary{
		Namespace: sweep.Namespace, Name: sweep.Name, Created: sweep.CreationTimestamp, Phase: phase, Message: sweep.Status.Message, User: workload.UserOf(sweep), Pods: pods, GPUs: gpus,
	}
}

func indexesOf(sweep *sealiftv1alpha1.JobArray) []client.ListOption {
	return []client.ListOption{client.InNamespace(sweep.Namespace), client.MatchingLabels{sealiftv1alpha1.ArrayLabel: sweep.Name}}
}

// indexes lists, in order, those that have a wrapper.
func (h *hub) indexes(ctx context.Context, sweep *sealiftv1alpha1.JobArray) ([]*workloadv1beta2.AppWrapper, error) {
	var list workloadv1beta2.AppWrapperList
	err := h.List(ctx, &list, indexesOf(sweep)...)
	jobs := slices.DeleteFunc(pointers(list.Items), func(job *workloadv1beta2.AppWrapper) bool { return !metav1.IsControlledBy(job, sweep) })
	slices.SortFunc(jobs, func(a, b *workloadv1beta2.AppWrapper) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return jobs, err
}

// showArray also says why its first waiting index waits, and why its first failed one did.
func (a *app) showArray(ctx context.Context, h *hub, sweep *sealiftv1alpha1.JobArray, whole bool) error {
	status, limit := sweep.Status, ""
	if sweep.Spec.Limit > 0 {
		limit = fmt.Sprintf(" It runs %d at a time.", sweep.Spec.Limit)
	}
	say(a.Out, "Array %s is %s: %s.%s", client.ObjectKeyFromObject(sweep), cmp.Or(status.Phase, "New"), counts(sweep), limit)
	if status.Message != "" {
		say(a.Out, "Note: %s.", status.Message)
	}
	if status.FailedIndexes != "" {
		say(a.Out, `These have failed: %.200s. "sealift rerun --failed %s" runs them again.`, status.FailedIndexes, sweep.Name)
	}
	jobs, err := h.indexes(ctx, sweep)
	for _, phase := range []workloadv1beta2.AppWrapperPhase{workloadv1beta2.AppWrapperFailed, workloadv1beta2.AppWrapperSuspended} {
		if at := slices.IndexFunc(jobs, func(job *workloadv1beta2.AppWrapper) bool { return job.Status.Phase == phase && !job.Spec.Suspend }); at >= 0 {
			if view, err := h.gang(ctx, jobs[at].Name); err == nil {
				_ = printWhy(a.Out, view)
			}
		}
	}
	if !whole || len(jobs) == 0 || err != nil {
		return err
	}
	t := table{{"NAME", "STATUS", "MESSAGE"}}
	for _, job := range jobs {
		t.add(job.Name, job.Status.Phase, lifecycle.Situation(job))
	}
	say(a.Out, "\nIndexes:")
	return t.print(a.Out, "  ", 0, 3)
}
