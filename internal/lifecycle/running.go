package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/workload"
)

const (
	// firstPatience is how long a member may refuse to schedule a new gang. It
	// doubles with each refusal, so that a volume that is slow to come gets its time.
	firstPatience = 10 * time.Second
	// catchUp is how long delivery gets to replace old reports once the hub is in touch with a member again.
	catchUp = 5 * time.Second
	// mostAvoided bounds the nodes that one record blames.
	mostAvoided = 16
	// failedCreate is the reason of a fault when the member's admission refuses a pod.
	failedCreate = "FailedCreate"
)

// run follows a started attempt, and returns its record if it ends now.
func (m *machine) run() *sealiftv1alpha1.Attempt {
	if !m.underWay() {
		m.resume()
		// The attempt is counted and timed from when it was sent, however late its status is.
		for _, name := range []workloadv1beta2.AppWrapperCondition{workloadv1beta2.ResourcesDeployed, workloadv1beta2.PodsReady} {
			m.condition(name).LastTransitionTime = metav1.NewTime(m.Work.Created)
		}
	}
	report := m.report()
	m.showComponents(report)
	m.next.Move = m.mustMove()
	moving := m.Member.Removed || (m.next.Move != "" && m.Binding.MoveTo != "")

	switch {
	case m.succeeded(report):
		record := m.end(sealiftv1alpha1.EndingSucceeded, string(workloadv1beta2.AppWrapperSucceeded), "", nil)
		// A job is not charged for the time that the news took.
		if seen := report.lastSuccess(); !seen.IsZero() && seen.Before(m.Now) {
			record.Ended.Time = latest(seen, record.Started.Time)
		}
		return record
	// Its member may hold a success that the hub has not heard of yet.
	case (m.wrapper.Spec.Suspend || m.evicted() || moving) && !m.Member.OutOfReach && !m.overdue(time.Time{}):
		return nil
	case m.wrapper.Spec.Suspend:
		return m.end(sealiftv1alpha1.EndingSuspended, string(workloadv1beta2.AppWrapperSuspended), "spec.suspend is true", nil)
	case m.Binding.Eviction != nil:
		record := m.end(sealiftv1alpha1.EndingWithdrawn, workloadv1beta2.ReasonPreempted, m.Binding.Eviction.Message, nil)
		record.PreemptedBy = m.Binding.Eviction.For
		return record
	case moving:
		return m.leave()
	case m.Binding.Deleting || m.Binding.Member == "":
		return m.end(sealiftv1alpha1.EndingWithdrawn, workloadv1beta2.ReasonWithdrawn, "its placement was taken away", nil)
	case m.Work == nil || m.Work.Deleting:
		return m.end(sealiftv1alpha1.EndingWithdrawn, workloadv1beta2.ReasonWithdrawn, "its Work was deleted", nil)
	}
	if fault := report.fault(disruption); fault != nil {
		return m.end(sealiftv1alpha1.EndingWithdrawn, fault.Reason, fault.String(), fault)
	}
	if object := report.inState(sealiftv1alpha1.ObjectRejected); object != nil {
		return m.end(sealiftv1alpha1.EndingFailed, workloadv1beta2.ReasonCreateFailed, describe(object, "was rejected"), nil)
	}
	if object := report.inState(sealiftv1alpha1.ObjectPending); object != nil || len(report) == 0 {
		return m.awaitCreation(report, object)
	}
	m.enter(workloadv1beta2.AppWrapperRunning)
	if limit := m.maxRuntime(); limit > 0 && !m.growing() && m.overdue(m.began().Add(limit)) {
		return m.end(sealiftv1alpha1.EndingFailed, workloadv1beta2.ReasonMaxRuntimeExceeded, "it ran for its max-runtime of "+limit.String(), nil)
	}
	return m.checkHealth(report)
}

// maxRuntime can be shortened while an attempt runs, but not lengthened: others' plans rely on it.
func (m *machine) maxRuntime() time.Duration {
	granted, asked := m.Binding.Grant.MaxRuntime.Duration, workload.MaxRuntime(m.wrapper.Annotations)
	return min(cmp.Or(granted, asked), cmp.Or(asked, granted))
}

func (m *machine) growing() bool {
	return m.condition(workloadv1beta2.NodesReady) != nil && !m.is(workloadv1beta2.NodesReady)
}

// began is when the attempt's timers started: at its placement, or once an autoscaler had brought its nodes.
func (m *machine) began() time.Time {
	if m.is(workloadv1beta2.NodesReady) {
		return m.since(workloadv1beta2.NodesReady)
	}
	return m.Work.Created
}

// awaitNodes lets the member leave the pods unscheduled, which is what makes its autoscaler act.
func (m *machine) awaitNodes() *sealiftv1alpha1.Attempt {
	timeout := m.Binding.Grant.GrowthTimeout.Duration
	if !m.overdue(m.Work.Created.Add(timeout)) {
		return nil
	}
	return m.end(sealiftv1alpha1.EndingWithdrawn, workloadv1beta2.ReasonNodesNeverCame, "the autoscaler did not bring its nodes within "+timeout.String(), nil)
}

// succeeded goes by the components that can finish. Where there is none, only
// the end of every component with pods counts.
func (m *machine) succeeded(report report) bool {
	finishers := false
	for _, c := range m.Gang.Components {
		finishers = finishers || c.Finishes()
	}
	for _, c := range m.Gang.Components {
		if c.Finishes() || (!finishers && c.Pods() > 0) {
			if object := m.objectOf(report, c); object == nil || object.State != sealiftv1alpha1.ObjectSucceeded {
				return false
			}
		}
	}
	return len(report) > 0
}

// awaitCreation counts only the time in which the hub has been able to create anything.
func (m *machine) awaitCreation(report report, object *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Attempt {
	if fault := report.fault(refusal); fault != nil && m.overdue(fault.Seen.Add(m.patience(fault))) {
		return m.end(sealiftv1alpha1.EndingWithdrawn, fault.Reason, fault.Message, fault)
	}
	if !m.overdue(latest(m.Work.Created, m.InTouchSince).Add(m.settings.AdmissionGrace)) {
		return nil
	}
	if fault := report.fault(trouble); fault != nil && fault.Reason == workloadv1beta2.ReasonDependencyMissing {
		return m.end(sealiftv1alpha1.EndingWithdrawn, fault.Reason, fault.Message, fault)
	}
	message := "the components were not created within " + m.settings.AdmissionGrace.String()
	if object != nil {
		message = describe(object, "could not be created")
	}
	return m.retry(report, workloadv1beta2.ReasonCreateFailed, message, nil)
}

func (m *machine) checkHealth(report report) *sealiftv1alpha1.Attempt {
	failure, stage := report.fault(failure), report.stage()
	m.showReadiness(stage)

	if object := report.inState(sealiftv1alpha1.ObjectMissing); object != nil {
		return m.end(sealiftv1alpha1.EndingFailed, workloadv1beta2.ReasonMissingComponent, describe(object, "was deleted"), nil)
	}
	if object := report.inState(sealiftv1alpha1.ObjectFailed); object != nil {
		return m.retry(report, workloadv1beta2.ReasonFailedComponent, describe(object, "failed"), cmp.Or(object.Failure, failure))
	}

	// A workload that replaces its failed pods is left to do so, unless an exit code forbids it.
	failedPods := report.any(func(o *sealiftv1alpha1.ObjectReport) bool { return o.FailedPods })
	_, forbidden := m.settings.forbidding(report.exitCodes())
	lasting := failedPods && (forbidden || m.cannotRecover(report))
	if lasting || (failedPods && stage != sealiftv1alpha1.StageReady) {
		message := "a pod failed"
		if failure != nil {
			message = failure.String()
		}
		m.set(workloadv1beta2.Unhealthy, true, workloadv1beta2.ReasonFoundFailedPods, message)
		if lasting {
			if m.overdue(m.since(workloadv1beta2.Unhealthy).Add(m.settings.FailureGrace)) {
				return m.retry(report, workloadv1beta2.ReasonFoundFailedPods, message, failure)
			}
			return nil
		}
	} else if m.is(workloadv1beta2.Unhealthy) {
		m.set(workloadv1beta2.Unhealthy, false, workloadv1beta2.ReasonFoundNoFailedPods, "")
	}

	if m.growing() && stage == sealiftv1alpha1.StageScheduling {
		return m.awaitNodes()
	}
	if m.growing() && stage != sealiftv1alpha1.StageCreating {
		m.set(workloadv1beta2.NodesReady, true, workloadv1beta2.ReasonPoolGrown, "")
	}
	if fault := report.fault(refusal); fault != nil && (!m.growing() || fault.Reason == failedCreate) {
		if m.overdue(fault.Seen.Add(m.patience(fault))) {
			return m.refuse(fault)
		}
		return nil
	}
	return m.checkProgress(report, stage)
}

func (m *machine) cannotRecover(report report) bool {
	for _, c := range m.Gang.Components {
		if object := m.objectOf(report, c); object != nil && object.FailedPods && !c.Recovers() {
			return true
		}
	}
	return false
}

// patience is longer for a gang that has been at work, since withdrawing it costs more.
func (m *machine) patience(fault *sealiftv1alpha1.Fault) time.Duration {
	patience := doubled(firstPatience, refusals(m.Binding.History, m.Binding.Member), longestBar)
	// A pool may have to grow again for a later pod.
	if patience = max(patience, m.Binding.Grant.GrowthTimeout.Duration); fault.Seen.After(m.Work.Created.Add(m.settings.AdmissionGrace)) {
		return max(patience, m.settings.AdmissionGrace)
	}
	return patience
}

// checkProgress times the pods from when the gang was last not ready, so a replacement pod gets the whole grace.
func (m *machine) checkProgress(report report, stage sealiftv1alpha1.Stage) *sealiftv1alpha1.Attempt {
	fault := report.fault(trouble)
	unscheduled := stage == sealiftv1alpha1.StageScheduling && fault == nil
	from, limit := latest(m.since(workloadv1beta2.PodsReady), m.began()), m.settings.WarmupGrace
	switch {
	case stage == sealiftv1alpha1.StageReady || stage == sealiftv1alpha1.StagePartial:
		return nil
	case stage == sealiftv1alpha1.StageCreating:
		from, limit = latest(from, m.InTouchSince), m.settings.AdmissionGrace
	case stage == sealiftv1alpha1.StagePulling && fault == nil:
		limit = m.settings.PullGrace
	}
	if !m.overdue(from.Add(limit)) {
		return nil
	}
	message := fmt.Sprintf("%s after %s", stageWords[stage], limit)
	if unscheduled {
		return m.refuse(&sealiftv1alpha1.Fault{Reason: workloadv1beta2.ReasonNotScheduled, Message: message})
	}
	if fault != nil && fault.Reason == sealiftv1alpha1.ReasonHeldByMember {
		return m.refuse(fault)
	}
	if fault = cmp.Or(fault, report.fault(lastingFailure), report.slow(), report.fault(failure)); fault != nil {
		message += ": " + fault.String()
	}
	return m.retry(report, workloadv1beta2.ReasonInsufficientPodsReady, message, fault)
}

// overdue is reached for a deadline that only a fresh report can show to be missed.
func (m *machine) overdue(deadline time.Time) bool {
	return !m.InTouchSince.IsZero() && m.reached(latest(deadline, m.InTouchSince.Add(catchUp)))
}

// retry ends an attempt that is the job's own fault. Ranks often crash before a
// dead node is noticed, so it does nothing while a node has yet to be heard from.
func (m *machine) retry(report report, reason, message string, fault *sealiftv1alpha1.Fault) *sealiftv1alpha1.Attempt {
	if report.any(func(o *sealiftv1alpha1.ObjectReport) bool { return o.Silent != "" }) {
		m.set(workloadv1beta2.Unhealthy, true, reason, message)
		return nil
	}
	if code, forbidden := m.settings.forbidding(report.exitCodes()); forbidden {
		return m.end(sealiftv1alpha1.EndingFailed, reason, fmt.Sprintf("%s; exit code %d forbids a retry", message, code), fault)
	}
	if m.next.Status.Retries >= m.settings.RetryLimit {
		return m.end(sealiftv1alpha1.EndingFailed, reason, message, fault)
	}
	record := m.end(sealiftv1alpha1.EndingRetried, reason, message, fault)
	record.Retries++
	return record
}

// refuse withdraws a gang that its member does not schedule. Any of the planned nodes may be the cause.
func (m *machine) refuse(fault *sealiftv1alpha1.Fault) *sealiftv1alpha1.Attempt {
	record := m.end(sealiftv1alpha1.EndingWithdrawn, fault.Reason, fault.String(), fault)
	for _, share := range slices.Concat(m.Binding.Plan...) {
		if share.Node != "" && len(record.Avoid) < mostAvoided && !slices.Contains(record.Avoid, share.Node) {
			record.Avoid = append(record.Avoid, share.Node)
		}
	}
	return record
}

func (m *machine) end(ending sealiftv1alpha1.Ending, reason, message string, fault *sealiftv1alpha1.Fault) *sealiftv1alpha1.Attempt {
	record := &sealiftv1alpha1.Attempt{
		Number: m.Binding.Attempt, Member: m.Binding.Member, Queue: m.Binding.Grant.Queue, HourlyUSD: m.Binding.Grant.HourlyUSD,
		Started: metav1.NewTime(m.since(workloadv1beta2.ResourcesDeployed)), Ended: metav1.NewTime(m.Now),
		Ending: ending, Reason: reason, Message: message, Retries: m.next.Status.Retries, Fault: fault,
	}
	if fault != nil && fault.Node != "" {
		record.Avoid = []string{fault.Node}
	}
	return record
}

func describe(object *sealiftv1alpha1.ObjectReport, what string) string {
	text := object.Kind + " " + object.Name + " " + what
	if object.Message != "" {
		text += ": " + object.Message
	}
	return text
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
