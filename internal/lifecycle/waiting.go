package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/workload"
)

// A member that refuses a gang does not see it again for firstBar, and for
// twice as long after each further refusal.
const (
	firstBar   = 15 * time.Second
	longestBar = 5 * time.Minute
)

// Unscheduled is the Situation of a job that the scheduler has said nothing of yet.
const Unscheduled = "waiting for the scheduler"

// wait handles a job whose next attempt has not started.
func (m *machine) wait() {
	binding := m.Binding
	switch hindrance := m.hindrance(); {
	case m.Work != nil || m.underWay():
		// The binding was taken away, and with it the record of this attempt.
		m.enter(workloadv1beta2.AppWrapperResetting)
		m.set(workloadv1beta2.Unhealthy, true, workloadv1beta2.ReasonWithdrawn, "its ResourceBinding was deleted")
		m.set(workloadv1beta2.PodsReady, false, string(workloadv1beta2.AppWrapperResetting), "")
		m.tearDown()
	case binding != nil && binding.Deleting:
		m.idle("its ResourceBinding is being deleted")
	case m.After.Failed != "":
		m.set(workloadv1beta2.Unhealthy, true, "PredecessorFailed", m.After.Failed)
		m.enter(workloadv1beta2.AppWrapperFailed)
		m.finish()
	case hindrance != "":
		m.claim(RoomForgo, m.attempt())
		m.idle(hindrance)
	case m.Invalid != nil:
		m.set(workloadv1beta2.Unhealthy, true, workloadv1beta2.ReasonCreateFailed, m.Invalid.Error())
		m.enter(workloadv1beta2.AppWrapperFailed)
		m.finish()
	case binding == nil || binding.Member == "" || binding.Outdated || binding.Eviction != nil || m.Member.Removed:
		m.claim(RoomSeek, m.attempt())
		m.standInLine()
	case m.phase == workloadv1beta2.AppWrapperSuspending:
		m.idle("it has room on " + binding.Member)
	case m.phase == workloadv1beta2.AppWrapperEmpty:
		// Every job's first phase is Suspended, but its pods need not wait for that write.
		m.next.Work = WorkDeliver
		m.idle("it has room on " + binding.Member)
	default:
		m.next.Work = WorkDeliver
		m.resume()
	}
}

// hindrance says what keeps a job out of line, if anything does.
func (m *machine) hindrance() string {
	if m.wrapper.Spec.Suspend {
		return "spec.suspend is true"
	}
	if len(m.Gang.Gates()) > 0 && m.Invalid == nil {
		return DescribeGates(m.Gang)
	}
	return m.After.Waits
}

// DescribeGates says why a gang with scheduling gates waits.
func DescribeGates(gang *workload.Gang) string {
	return "its podSetInfos hold the scheduling gate " + strings.Join(gang.Gates(), ", ") + ", so it takes no room"
}

func (m *machine) standInLine() {
	var reason string
	if m.Binding != nil && !m.Binding.Outdated {
		reason = m.Binding.Wait
	}
	// A retry that is placed at once goes from Resetting to Resuming, as upstream's does.
	if reason != "" || m.phase != workloadv1beta2.AppWrapperResetting {
		m.idle(cmp.Or(reason, Unscheduled))
	}
}

// idle shows a job that holds nothing.
func (m *machine) idle(why string) {
	reason := string(workloadv1beta2.AppWrapperSuspended)
	m.enter(workloadv1beta2.AppWrapperSuspended)
	m.set(workloadv1beta2.QuotaReserved, false, reason, why)
	for _, condition := range []workloadv1beta2.AppWrapperCondition{workloadv1beta2.ResourcesDeployed, workloadv1beta2.PodsReady, workloadv1beta2.Unhealthy} {
		if m.condition(condition) != nil {
			m.set(condition, false, reason, "")
		}
	}
}

// resume shows an attempt whose components are on their way.
func (m *machine) resume() {
	reason := string(workloadv1beta2.AppWrapperResuming)
	m.enter(workloadv1beta2.AppWrapperResuming)
	m.set(workloadv1beta2.QuotaReserved, true, reason, Placed(m.Binding.Member))
	m.set(workloadv1beta2.ResourcesDeployed, true, reason, "")
	m.set(workloadv1beta2.PodsReady, false, reason, "")
	m.set(workloadv1beta2.Unhealthy, false, reason, "")
	if meta.RemoveStatusCondition(&m.next.Status.Conditions, string(workloadv1beta2.NodesReady)); m.Binding.Grant.GrowthTimeout.Duration > 0 {
		m.set(workloadv1beta2.NodesReady, false, workloadv1beta2.ReasonPoolGrowing, "waiting for the member's autoscaler")
	}
	m.markComponents(metav1.ConditionUnknown, workloadv1beta2.ReasonComponentCreationInitiated)
}

// attempt is the number of the attempt that runs next, or is running.
func (m *machine) attempt() int32 {
	if m.Binding == nil {
		return m.next.Status.Retries + 1
	}
	return m.Binding.Attempt
}

// claim asks for room, or not, in the light of how the earlier attempts ended.
func (m *machine) claim(room Room, attempt int32) {
	claim := Claim{Room: room, Attempt: attempt}
	var history []sealiftv1alpha1.Attempt
	if m.Binding != nil {
		history = m.Binding.History
	}
	seen := map[string]bool{}
	for _, past := range slices.Backward(history) {
		from := past.Ended.Time
		if past.Ending == sealiftv1alpha1.EndingRetried {
			from = from.Add(m.settings.RetryPause)
		}
		if !seen[past.Member] && refused(past) && !m.reached(from.Add(doubled(firstBar, refusals(history, past.Member)-1, longestBar))) {
			claim.Barred = append(claim.Barred, sealiftv1alpha1.Bar{Member: past.Member, Message: past.Message})
		}
		seen[past.Member] = true
	}
	// Only the latest few: a job that fails everywhere would else shun the whole fleet, which is to shun nothing.
	for _, past := range history[max(len(history)-3, 0):] {
		for _, node := range past.Avoid {
			if ref := (sealiftv1alpha1.NodeRef{Member: past.Member, Node: node}); !slices.Contains(claim.Avoided, ref) {
				claim.Avoided = append(claim.Avoided, ref)
			}
		}
	}
	m.next.Claim = claim
}

// refused reports whether an attempt ended because its member would not run it,
// and may well do the same again. A lost or drained node is seen by the scheduler, so it needs no bar.
func refused(attempt sealiftv1alpha1.Attempt) bool {
	switch attempt.Reason {
	case corev1.PodReasonUnschedulable, corev1.PodReasonSchedulerError, corev1.PodReasonPreemptionByScheduler,
		workloadv1beta2.ReasonNotScheduled, workloadv1beta2.ReasonNodesNeverCame, workloadv1beta2.ReasonDependencyMissing, sealiftv1alpha1.ReasonHeldByMember, failedCreate, "UnexpectedAdmissionError":
		return true
	}
	return strings.HasPrefix(attempt.Reason, "OutOf") || (attempt.Fault != nil && attempt.Fault.Reason == failedCreate)
}

// refusals counts a member's refusals since it last ran the job.
func refusals(history []sealiftv1alpha1.Attempt, member string) int {
	count := 0
	for _, past := range history {
		switch {
		case past.Member != member:
		case refused(past):
			count++
		default:
			count = 0
		}
	}
	return count
}

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return min(first<<min(times, 10), limit)
}
