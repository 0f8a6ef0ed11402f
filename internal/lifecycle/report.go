package lifecycle

import (
	"slices"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

// report is what delivery says of the current attempt's objects.
type report []sealiftv1alpha1.ObjectReport

// report is empty unless delivery has reported on this very attempt.
func (m *machine) report() report {
	if m.Binding == nil || m.Binding.Report.Attempt != m.Binding.Attempt {
		return nil
	}
	return m.Binding.Report.Objects
}

func (m *machine) objectOf(r report, c *workload.Component) *sealiftv1alpha1.ObjectReport {
	name := c.Name(sealiftv1alpha1.AttemptID(m.wrapper.UID, m.attempt()))
	return r.find(func(o *sealiftv1alpha1.ObjectReport) bool {
		return o.Kind == c.Object.GetKind() && (o.Name == name || o.Name == c.NameAtHome(name))
	})
}

func (r report) find(match func(*sealiftv1alpha1.ObjectReport) bool) *sealiftv1alpha1.ObjectReport {
	for i := range r {
		if match(&r[i]) {
			return &r[i]
		}
	}
	return nil
}

func (r report) any(match func(*sealiftv1alpha1.ObjectReport) bool) bool { return r.find(match) != nil }

func (r report) inState(state sealiftv1alpha1.ObjectState) *sealiftv1alpha1.ObjectReport {
	return r.find(func(o *sealiftv1alpha1.ObjectReport) bool { return o.State == state })
}

func disruption(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault { return o.Disruption }
func failure(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault    { return o.Failure }
func refusal(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault    { return o.Refusal }
func trouble(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault    { return o.Trouble }

func lastingFailure(o *sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault {
	if o.FailedPods {
		return o.Failure
	}
	return nil
}

func (r report) fault(sort func(*sealiftv1alpha1.ObjectReport) *sealiftv1alpha1.Fault) *sealiftv1alpha1.Fault {
	return sealiftv1alpha1.Report{Objects: r}.First(sort)
}

// slow blames the node of a pod that is bound and not ready.
func (r report) slow() *sealiftv1alpha1.Fault {
	if object := r.find(func(o *sealiftv1alpha1.ObjectReport) bool { return o.Slow != "" }); object != nil {
		return &sealiftv1alpha1.Fault{Reason: "PodNotReady", Message: "a pod there did not become ready", Node: object.Slow}
	}
	return nil
}

// lastSuccess is when the last of the objects that have succeeded was seen to; zero if the report does not say.
func (r report) lastSuccess() (last time.Time) {
	for _, object := range r {
		if object.Succeeded != nil {
			last = latest(last, object.Succeeded.Time)
		}
	}
	return last
}

func (r report) exitCodes() []int32 {
	var codes []int32
	for _, object := range r {
		// A Job deletes the pods that it restarts in place before it fails.
		if codes = append(codes, object.ExitCodes...); object.State == sealiftv1alpha1.ObjectFailed && len(object.ExitCodes) == 0 && object.Failure != nil && object.Failure.ExitCode != 0 {
			codes = append(codes, object.Failure.ExitCode)
		}
	}
	return codes
}

// stage is that of the slowest object that has not succeeded.
func (r report) stage() sealiftv1alpha1.Stage {
	// Pods that are up often stay unready until the others have their image, so Pulling goes first.
	order := []sealiftv1alpha1.Stage{
		sealiftv1alpha1.StageCreating, sealiftv1alpha1.StageScheduling, sealiftv1alpha1.StagePulling,
		sealiftv1alpha1.StageUnready, sealiftv1alpha1.StagePartial, sealiftv1alpha1.StageReady,
	}
	slowest := len(order) - 1
	for _, object := range r {
		if at := slices.Index(order, object.Stage); at >= 0 && object.State != sealiftv1alpha1.ObjectSucceeded {
			slowest = min(slowest, at)
		}
	}
	return order[slowest]
}

var stageWords = map[sealiftv1alpha1.Stage]string{
	sealiftv1alpha1.StageCreating:   "some pods do not exist",
	sealiftv1alpha1.StageScheduling: "some pods have no node",
	sealiftv1alpha1.StagePulling:    "some pods are still pulling images or mounting volumes",
	sealiftv1alpha1.StageUnready:    "some pods are not ready",
	sealiftv1alpha1.StagePartial:    "the pods so far are ready, and more are to come",
}

// Progress puts into words how far a running attempt's pods have come.
func Progress(r sealiftv1alpha1.Report) string {
	if len(r.Objects) == 0 || report(r.Objects).inState(sealiftv1alpha1.ObjectPending) != nil {
		return "its components are being created"
	}
	if words, short := stageWords[report(r.Objects).stage()]; short {
		return words
	}
	return "all pods are ready"
}
