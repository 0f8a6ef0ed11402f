package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/workload"
)

// shownPods bounds the table of a large gang's pods, unless the output is wide.
const shownPods = 20

func (a *app) describe() *cobra.Command {
	output := newOutput()
	command := &cobra.Command{
		Use:   "describe NAME | KIND/NAME",
		Short: "Show a job's components, pods, attempts and conditions, a cloud resource's outputs, or a propagated object's copies",
		Args:  takes(1, 1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			view, err := h.gang(ctx, args[0])
			if err != nil {
				return a.showOther(ctx, h, args[0], err, output, true)
			}
			if !output.isTable() {
				return printObjects(output, a.Out, []*viewsv1alpha1.Gang{view}, true)
			}
			job := &workloadv1beta2.AppWrapper{}
			if err := h.Get(ctx, h.key(args[0]), job); err != nil {
				return missing(h.key(args[0]), err)
			}
			return printDescription(a.Out, job, view, output.isWide())
		}),
		ValidArgsFunction: a.completeJobs,
	}
	output.add(command)
	return command
}

func printDescription(to io.Writer, job *workloadv1beta2.AppWrapper, view *viewsv1alpha1.Gang, allPods bool) error {
	member := view.Member
	if view.StandIn {
		member += " (local: its nodes and GPUs are stand-ins)"
	}
	var head table
	head.add("Name:", job.Name)
	head.add("Namespace:", job.Namespace)
	head.add("User:", workload.UserOf(job))
	head.add("Created:", clock(job.CreationTimestamp)+" ("+age(job.CreationTimestamp)+" ago)")
	head.add("Status:", view.Phase)
	head.add("Member:", member)
	if view.Queue != "" {
		head.add("Queue:", fmt.Sprintf("%s, at priority %d", view.Queue, view.Priority))
	}
	head.add("Needs:", view.Needs)
	head.add("Retries:", fmt.Sprintf("%d of %d", job.Status.Retries, lifecycle.ReadSettings(job.Annotations).RetryLimit))
	errs := []error{head.print(to, "", 0, 2)}
	say(to, "")
	errs = append(errs, printWhy(to, view))

	for _, section := range []struct {
		title string
		table
	}{
		{"Components", componentTable(job)},
		{"Attempts", attemptTable(view)},
		{"Pods", podTable(view.Pods, allPods)},
		{"PodGroup", groupTable(view)},
		{"Conditions", conditionTable(job.Status.Conditions)},
	} {
		if len(section.table) > 1 {
			say(to, "\n%s:", section.title)
			errs = append(errs, section.print(to, "  ", 0, len(section.table[0])))
		}
	}
	return errors.Join(errs...)
}

func clock(t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func componentTable(job *workloadv1beta2.AppWrapper) table {
	t := table{{"KIND", "NAME", "PODS", "STATE"}}
	for _, c := range job.Status.ComponentStatus {
		var pods int32
		for _, set := range c.PodSets {
			pods += ptr.Deref(set.Replicas, 1)
		}
		state := ""
		for _, condition := range c.Conditions {
			state = cmp.Or(condition.Message, map[string]string{
				workloadv1beta2.ReasonComponentCreated: "created", workloadv1beta2.ReasonComponentDeleted: "deleted",
			}[condition.Reason])
		}
		if schema.FromAPIVersionAndKind(c.APIVersion, c.Kind).GroupKind() == workload.CloudResourceKind {
			state = `stays on the hub; see "sealift describe cloudresource/` + c.Name + `"`
		}
		t.add(c.Kind, c.Name, pods, state)
	}
	return t
}

func attemptTable(view *viewsv1alpha1.Gang) table {
	t := table{{"ATTEMPT", "MEMBER", "STARTED", "LASTED", "ENDING", "FAILED POD", "EXIT CODE", "MESSAGE"}}
	for _, attempt := range view.Attempts {
		lasted, pod, code := age(attempt.Started), "", ""
		if !attempt.Ended.IsZero() {
			lasted = duration.HumanDuration(attempt.Ended.Sub(attempt.Started.Time))
		}
		if fault := attempt.Fault; fault != nil {
			if pod = fault.Pod; fault.ExitCode != 0 {
				code = fmt.Sprint(fault.ExitCode)
			}
		}
		t.add(attempt.Number, attempt.Member, clock(attempt.Started), lasted, cmp.Or(attempt.Ending, "(running)"), pod, code, attempt.Message)
	}
	return t
}

// podTable shows first, of a large gang, the pods that are not doing well.
func podTable(pods []viewsv1alpha1.Pod, all bool) table {
	shown := pods
	if len(pods) > shownPods && !all {
		well := func(pod viewsv1alpha1.Pod) bool {
			return pod.Reason == "" && (pod.Phase == corev1.PodRunning || pod.Phase == corev1.PodSucceeded)
		}
		unwell := func(pod viewsv1alpha1.Pod) bool { return !well(pod) }
		shown = slices.Concat(slices.DeleteFunc(slices.Clone(pods), well), slices.DeleteFunc(slices.Clone(pods), unwell))[:shownPods]
	}
	t := table{{"NAME", "NODE", "PHASE", "REASON"}}
	for _, pod := range shown {
		t.add(pod.Name, pod.Node, pod.Phase, pod.Reason)
	}
	if more := len(pods) - len(shown); more > 0 {
		t.add(fmt.Sprintf("and %d more (-o wide)", more))
	}
	return t
}

func groupTable(view *viewsv1alpha1.Gang) table {
	if view.PodGroup == nil {
		return nil
	}
	t := conditionTable(view.PodGroup.Conditions)
	for _, claim := range view.PodGroup.ResourceClaimStatuses {
		t.add("Claim "+claim.Name, "", "", "ResourceClaim "+claim.ResourceClaimName)
	}
	return t
}

func conditionTable(conditions []metav1.Condition) table {
	t := table{{"TYPE", "STATUS", "REASON", "MESSAGE"}}
	for _, c := range conditions {
		t.add(c.Type, c.Status, c.Reason, c.Message)
	}
	return t
}
