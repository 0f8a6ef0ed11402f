package views

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/binding"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/workload"
)

func (s *server) gang(r *http.Request) (runtime.Object, error) {
	ctx := r.Context()
	j, err := readJob(ctx, s.Live, keyOf(r))
	if err != nil {
		return nil, err
	}
	view := &viewsv1alpha1.Gang{
		ObjectMeta: metav1.ObjectMeta{Namespace: j.Namespace, Name: j.Name, UID: j.UID, CreationTimestamp: j.CreationTimestamp},
		Phase:      string(j.Status.Phase), Attempts: j.attempts(),
	}
	gang, invalid := workload.Parse(j.AppWrapper)
	if len(invalid) == 0 {
		view.Needs, view.Notes = scheduler.DescribeDemand(gang.Demand()), gang.Caveats()
	}
	if len(view.Attempts) > 0 {
		s.namePreemptors(ctx, view)
		s.showAttempt(ctx, view, j)
	}
	if view.Summary = summary(j, s.Manages(j.AppWrapper), gang, view); view.Summary != "" {
		return view, s.explainMove(ctx, view, j)
	}

	if after, err := controller.After(ctx, s.Live, j); j.binding == nil && (err != nil || after != lifecycle.After{}) {
		view.Summary = client.ObjectKeyFromObject(j).String() + " waits: " + cmp.Or(after.Failed, after.Waits) + "."
		return view, err
	}
	// The job is in line, or will be in a moment.
	return view, s.explain(ctx, view, j, gang)
}

// summary is empty for a job that waits for room.
func summary(j job, managed bool, gang *workload.Gang, view *viewsv1alpha1.Gang) string {
	name := client.ObjectKeyFromObject(j).String()
	var last sealiftv1alpha1.Attempt
	if len(view.Attempts) > 0 {
		last = view.Attempts[len(view.Attempts)-1]
	}
	switch phase := j.Status.Phase; {
	case !managed:
		return fmt.Sprintf("%s is managed by %s, so Sealift leaves it alone.", name, controller.ManagerOf(j.AppWrapper))
	case j.DeletionTimestamp != nil:
		return name + " is being deleted, and " + teardown(view)
	case phase == workloadv1beta2.AppWrapperSucceeded && last.Number == 0:
		return name + " " + message(j, workloadv1beta2.QuotaReserved) + "."
	case phase == workloadv1beta2.AppWrapperSucceeded:
		return fmt.Sprintf("%s succeeded on %s, at attempt %d.", name, last.Member, last.Number)
	case phase == workloadv1beta2.AppWrapperFailed:
		return name + " failed: " + message(j, workloadv1beta2.Unhealthy)
	case phase == workloadv1beta2.AppWrapperSuspending:
		return name + " is being suspended, and " + teardown(view)
	case last.Number != 0 && last.Ending == "" && meta.IsStatusConditionFalse(j.Status.Conditions, string(workloadv1beta2.NodesReady)):
		return fmt.Sprintf("%s waits on %s for its autoscaler to add nodes, for at most %s.", name, last.Member, j.binding.Terms().GrowthTimeout.Duration)
	case last.Number != 0 && last.Ending == "":
		return fmt.Sprintf("%s runs on %s, at attempt %d: %s.", name, last.Member, last.Number, lifecycle.Progress(j.binding.Report()))
	case last.Number != 0 && last.Number == j.binding.Attempt:
		return fmt.Sprintf("%s ended attempt %d: %s. %s", name, last.Number, last.Message, nextRun(j, last))
	case j.Spec.Suspend:
		return fmt.Sprintf(`%s is suspended. "sealift resume %s" lets it run.`, name, j.Name)
	case j.orphan != nil && j.orphan.Member() != "":
		return fmt.Sprintf(`%s waits for an earlier job of that name to leave %s. If that member is lost and you know that nothing runs there, "sealift member fence %[2]s" ends the wait.`, name, j.orphan.Member())
	case len(gang.Gates()) > 0:
		return name + " waits: " + lifecycle.DescribeGates(gang) + "."
	}
	return ""
}

func teardown(view *viewsv1alpha1.Gang) string {
	if len(view.Pods) > 0 {
		return fmt.Sprintf("waits for its pods on %s to stop; %d are left.", view.Member, len(view.Pods))
	}
	return fmt.Sprintf("waits for its objects on %s to go. If that lasts, a finalizer there holds one: they have the label %s=%s.", view.Member, workloadv1beta2.AppWrapperLabel, view.Name)
}

func nextRun(j job, last sealiftv1alpha1.Attempt) string {
	settings := lifecycle.ReadSettings(j.Annotations)
	if last.Ending != sealiftv1alpha1.EndingRetried {
		return "It runs again, using no retry, once its pods have stopped."
	}
	when := "once its pods have stopped"
	if left := time.Until(last.Ended.Add(settings.RetryPause)); left >= time.Second {
		when = "in " + duration.HumanDuration(left)
	}
	return fmt.Sprintf("Retry %d of %d starts %s.", last.Retries, settings.RetryLimit, when)
}

func message(j job, condition workloadv1beta2.AppWrapperCondition) string {
	if found := meta.FindStatusCondition(j.Status.Conditions, string(condition)); found != nil {
		return found.Message
	}
	return ""
}

// showAttempt adds what is known of the latest attempt.
func (s *server) showAttempt(ctx context.Context, view *viewsv1alpha1.Gang, j job) {
	last := view.Attempts[len(view.Attempts)-1]
	view.Member, view.StandIn = last.Member, s.standIn(ctx, last.Member)
	for _, object := range j.binding.Report().Objects {
		if object.Group != nil {
			view.PodGroup = object.Group
		}
	}
	if j.binding.Plan != nil {
		view.Queue, view.Priority = j.binding.Terms().Queue, j.binding.Terms().Priority
	}
	state := s.Members.State(last.Member)
	if state.Err != nil && j.binding.Plan != nil {
		view.Troubles = append(view.Troubles, "member "+last.Member+": "+state.Problem())
	}
	if last.Ending == "" {
		if outlook := lifecycle.Outlook(j.Annotations, last.Member, s.Health(ctx, last.Member), time.Now()); outlook != "" {
			view.Notes = append(view.Notes, outlook)
		}
		view.Troubles = append(view.Troubles, troubles(j.binding)...)
	}
	if state.Link != nil {
		for _, pod := range state.Link.PodsOf(sealiftv1alpha1.AttemptID(j.UID, last.Number)) {
			view.Pods = append(view.Pods, viewsv1alpha1.Pod{Name: pod.Name, Node: pod.Spec.NodeName, Phase: pod.Status.Phase, Reason: podReason(pod)})
		}
	}
}

func (s *server) standIn(ctx context.Context, member string) bool {
	var cluster sealiftv1alpha1.MemberCluster
	return s.Cache.Get(ctx, client.ObjectKey{Name: member}, &cluster) == nil && cluster.Spec.Provider == sealiftv1alpha1.LocalProvider
}

func troubles(gang *binding.Gang) []string {
	var all []string
	for _, object := range gang.Report().Objects {
		if object.Message != "" {
			all = append(all, object.Kind+" "+object.Name+": "+object.Message)
		}
		for _, fault := range []*sealiftv1alpha1.Fault{object.Disruption, object.Refusal, object.Trouble, object.Failure} {
			if fault != nil && !slices.Contains(all, fault.String()) {
				all = append(all, fault.String())
			}
		}
		if object.Silent != "" {
			all = append(all, "node "+object.Silent+" has not been heard from since the failure; no retry is charged until it has")
		}
	}
	return all
}

func podReason(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil && !workload.Ended(pod) {
		return "Terminating"
	}
	for _, status := range workload.ContainerStatuses(pod) {
		if end := status.State.Terminated; end != nil && end.ExitCode != 0 {
			return fmt.Sprintf("%s, exit code %d", end.Reason, end.ExitCode)
		}
		if status.State.Waiting != nil {
			return status.State.Waiting.Reason
		}
	}
	return pod.Status.Reason
}

// namePreemptors adds the names that a record leaves out because they are in other namespaces.
func (s *server) namePreemptors(ctx context.Context, view *viewsv1alpha1.Gang) {
	for i, attempt := range view.Attempts {
		if attempt.PreemptedBy == "" {
			continue
		}
		if key, known := s.Placer.JobWithUID(attempt.PreemptedBy); known && key.Namespace != view.Namespace && s.mayRead(ctx, key) {
			view.Attempts[i].Message += " (" + key.String() + ")"
		}
	}
}
