package lifecycle

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/failover"
)

// mustMove gives the reason for which a running attempt must leave its member, if it must.
func (m *machine) mustMove() string {
	switch mode := m.settings.Failover; {
	case mode == sealiftv1alpha1.FailoverNever:
	case m.Member.Fenced || (mode == sealiftv1alpha1.FailoverRestart && !m.Member.Paused && m.givenUp()):
		return workloadv1beta2.ReasonMemberLost
	case len(m.Member.Evicting) > 0 && !m.Member.OutOfReach:
		return workloadv1beta2.ReasonMemberDrained
	}
	return ""
}

func (m *machine) givenUp() bool {
	at := m.Member.GivenUpAt(m.settings.FailoverAfter)
	return !at.IsZero() && m.reached(at)
}

// leave ends an attempt that has room elsewhere, or whose member is being taken away.
func (m *machine) leave() *sealiftv1alpha1.Attempt {
	ending, reason, what := sealiftv1alpha1.EndingWithdrawn, m.next.Move, "was lost"
	switch {
	case m.Member.Removed:
		if reason, what = workloadv1beta2.ReasonMemberRemoved, "was removed from the fleet"; m.settings.Failover == sealiftv1alpha1.FailoverNever {
			ending = sealiftv1alpha1.EndingFailed
		}
	case reason == workloadv1beta2.ReasonMemberDrained:
		what = "was drained"
	case m.Member.Fenced:
		what = "was lost and fenced"
	}
	return m.end(ending, reason, "member "+m.Binding.Member+" "+what, nil)
}

func moved(record sealiftv1alpha1.Attempt) bool {
	return record.Reason == workloadv1beta2.ReasonMemberLost || record.Reason == workloadv1beta2.ReasonMemberDrained
}

// stopped reports whether the pods of a Work that is to go count as stopped, though their member cannot say so.
// The attempt's end must be on record before the member is judged: until then, delivery would start it if the member came back.
func (m *machine) stopped() bool {
	released := m.phase.Final() && m.Binding != nil && m.Binding.Member == ""
	return m.next.End == nil && m.Member.OutOfReach && (m.Member.Fenced || released || (m.settings.Failover != sealiftv1alpha1.FailoverExclusive && m.givenUp()))
}

// Orphan is the Work of a wrapper that has gone, and its settings with it.
type Orphan struct {
	Member    failover.Member
	Exclusive bool
	// Released says that its job had given its room back.
	Released bool
}

// Stopped reports whether its pods count as stopped, and otherwise when to ask again.
func (o Orphan) Stopped(now time.Time) (bool, time.Time) {
	m := &machine{Observation: Observation{Now: now, Member: o.Member}, settings: ReadSettings(nil)}
	if o.Exclusive {
		m.settings.Failover = sealiftv1alpha1.FailoverExclusive
	}
	stopped := (o.Released && o.Member.OutOfReach) || m.stopped()
	return stopped, m.next.WakeAt
}

// Outlook says what will become of a job on a member that is out of reach or being drained; empty on any other.
func Outlook(annotations map[string]string, name string, member failover.Member, now time.Time) string {
	settings := ReadSettings(annotations)
	fence := fmt.Sprintf(`once you know that nothing runs there, "sealift member fence %s" lets it move`, name)
	switch at := member.GivenUpAt(settings.FailoverAfter); {
	case !member.OutOfReach && len(member.Evicting) == 0:
		return ""
	case settings.Failover == sealiftv1alpha1.FailoverNever:
		return "its failover mode is Never, so it stays on " + name
	case member.Fenced || !member.OutOfReach:
	case at.IsZero():
		return "a fault in the credential moves no job"
	case settings.Failover == sealiftv1alpha1.FailoverExclusive:
		return "its failover mode is Exclusive, and it may still be running; " + fence
	case member.Paused:
		return failover.PausedWords
	case now.Before(at):
		return "it moves in " + duration.HumanDuration(at.Sub(now).Round(time.Second)) + ", unless the member returns"
	}
	return "it leaves " + name + " as soon as another member has room for it"
}
