// Package lifecycle decides what an AppWrapper does next: its phases, timers
// and retries. It has no client and no clock; a controller observes, calls
// Decide, and carries the decision out.
//
// The record of an ended attempt is the truth, and the phase follows from it.
// A decision's parts must be stored in the order of Decision's fields. Then a
// crash between any two of them loses nothing and repeats nothing.
package lifecycle

import (
	"cmp"
	"time"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/workload"
)

// Observation is all that a decision depends on.
type Observation struct {
	Now  time.Time
	Gang *workload.Gang
	// Invalid is what workload.Parse found wrong, if anything.
	Invalid error
	// Binding and Work are nil where there is none.
	Binding *Binding
	Work    *Work
	// InTouchSince is when the hub's present, unbroken watch of the attempt's
	// member began; zero while there is none. Until then, reports may be old.
	InTouchSince time.Time
	// LeadingSince is when this hub began to decide. Its cache of anything older may be far behind.
	LeadingSince time.Time
	// Member is how that member stands.
	Member failover.Member
	// After is zero for a job that follows none, or has joined the line before.
	After After
	// KeepFinished is how long a finished wrapper stays. Zero is for ever.
	KeepFinished time.Duration
}

// Binding is what the job's ResourceBinding says.
type Binding struct {
	Attempt int32
	// Member and Plan are set while the attempt holds room.
	Member string
	Plan   sealiftv1alpha1.Plan
	Grant  sealiftv1alpha1.Grant
	// Eviction is set once the scheduler wants that room back.
	Eviction *sealiftv1alpha1.Eviction
	// MoveTo is the member that has room held for the next attempt, if any has.
	MoveTo string
	// Outdated says that the gang's demand is no longer the one in the binding.
	Outdated bool
	// Wait is the scheduler's reason for not placing it, once it has given one.
	Wait     string
	History  []sealiftv1alpha1.Attempt
	Report   sealiftv1alpha1.Report
	Deleting bool
}

// Work is what is known of the job's Work. A job has at most one that it has not abandoned.
type Work struct {
	Attempt  int32
	Created  time.Time
	Deleting bool
}

// Decision is what must happen now.
type Decision struct {
	// Doubt must be settled before any of the rest is done.
	Doubt Doubt
	// End is the record of an attempt that has just ended. It and Claim go into the binding in one write.
	End   *sealiftv1alpha1.Attempt
	Claim Claim
	// Move is why room must be sought, or kept, on another member while the attempt holds its own; empty if none must.
	Move string
	Work WorkAction
	// Finalizer says whether the wrapper must have one.
	Finalizer bool
	Status    workloadv1beta2.AppWrapperStatus
	Events    []Event
	// CanWait says that the status only tells of a new job's good start, which a later decision would tell as well.
	CanWait bool
	// Expired says that the wrapper has been kept for long enough.
	Expired bool
	// WakeAt is when a timer runs out; zero if none is running.
	WakeAt time.Time
}

// Claim is what the binding must ask of the scheduler.
type Claim struct {
	Room Room
	// The rest is set for RoomSeek and RoomForgo.
	Attempt int32
	Barred  []sealiftv1alpha1.Bar
	Avoided []sealiftv1alpha1.NodeRef
	// First says that the job is new and has no binding, which may then be created with its room in it.
	First bool
}

// Room says what becomes of a job's room.
type Room int

// What can become of it.
const (
	// RoomKeep leaves the binding as it is, or absent.
	RoomKeep Room = iota
	// RoomSeek gives up any room and joins the line.
	RoomSeek
	// RoomForgo gives up any room and stays out of line.
	RoomForgo
	// RoomRelease gives the room of a finished job back. The binding still names its member.
	RoomRelease
	// RoomDelete deletes the binding.
	RoomDelete
)

// WorkAction says what becomes of a job's Work.
type WorkAction int

// What can become of it.
const (
	WorkKeep WorkAction = iota
	WorkDeliver
	// WorkStop deletes the objects that would go on running pods.
	WorkStop
	WorkRemove
	// WorkAbandon is WorkRemove on a member that is out of reach, after which the Work is no longer the job's.
	WorkAbandon
)

// Event is news for the wrapper's event stream.
type Event struct {
	Reason  string
	Message string
}

// machine is one call of Decide.
type machine struct {
	Observation

	wrapper  *workloadv1beta2.AppWrapper
	settings Settings
	// phase is the observed one; the next is in next.Status.
	phase workloadv1beta2.AppWrapperPhase
	next  Decision
}

// Decide says what must happen to a job.
func Decide(o Observation) Decision {
	wrapper := o.Gang.Wrapper
	m := &machine{Observation: o, wrapper: wrapper, settings: ReadSettings(wrapper.Annotations), phase: wrapper.Status.Phase}
	m.next.Status = *wrapper.Status.DeepCopy()
	m.describeComponents()

	switch {
	case wrapper.DeletionTimestamp != nil:
		m.terminate()
	case m.phase.Final():
		m.finish()
	case m.ended() == nil && m.started():
		if m.next.End = m.run(); m.next.End != nil {
			m.conclude(*m.next.End)
		}
	case m.ended() != nil:
		m.conclude(*m.ended())
	default:
		m.wait()
	}

	if wrapper.DeletionTimestamp == nil {
		m.next.Finalizer = hasFinalizer(wrapper) || m.Work != nil || m.next.Work == WorkDeliver
	}
	m.announce()
	m.next.Doubt = m.doubt()
	m.next.Claim.First = m.next.Claim.Room == RoomSeek && m.Binding == nil && m.phase == workloadv1beta2.AppWrapperEmpty && m.next.Doubt == DoubtNone
	m.next.CanWait = m.startsWell()
	return m.next
}

// startsWell leaves out a job whose owner acts on its phase, and an Exclusive one, whose attempt must never be sent a second time.
func (m *machine) startsWell() bool {
	if m.phase != workloadv1beta2.AppWrapperEmpty {
		return false
	}
	sent := m.next.Work == WorkDeliver || (m.started() && m.ended() == nil)
	amiss := m.report().any(func(o *sealiftv1alpha1.ObjectReport) bool {
		return o.State == sealiftv1alpha1.ObjectPending || cmp.Or(o.Trouble, o.Refusal, o.Failure) != nil
	})
	return sent && !amiss && m.wrapper.DeletionTimestamp == nil && !m.wrapper.Spec.Suspend && !m.is(workloadv1beta2.Unhealthy) && !m.growing() &&
		len(m.wrapper.OwnerReferences) == 0 && m.settings.Failover != sealiftv1alpha1.FailoverExclusive
}

// ended returns the record of the binding's attempt, if it has ended.
func (m *machine) ended() *sealiftv1alpha1.Attempt {
	if m.next.End != nil {
		return m.next.End
	}
	if b := m.Binding; b != nil && len(b.History) > 0 && b.History[len(b.History)-1].Number == b.Attempt {
		return &b.History[len(b.History)-1]
	}
	return nil
}

// started reports whether the binding's attempt has been sent to its member.
func (m *machine) started() bool {
	return m.Binding != nil && (m.underWay() || (m.Work != nil && m.Work.Attempt == m.Binding.Attempt))
}

func (m *machine) underWay() bool {
	return m.phase == workloadv1beta2.AppWrapperResuming || m.phase == workloadv1beta2.AppWrapperRunning
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (m *machine) reached(when time.Time) bool {
	if !m.Now.Before(when) {
		return true
	}
	if m.next.WakeAt.IsZero() || when.Before(m.next.WakeAt) {
		m.next.WakeAt = when
	}
	return false
}
