package failover

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Notice says whether, when and why a propagated object must leave a member.
type Notice struct {
	// Why is empty if it need not.
	Why string
	// At is zero if nothing says when, and Held then says what it waits for.
	At   time.Time
	Held string
	// Lost says that the cause is the member's absence.
	Lost bool
}

// Terms are what a binding says about leaving a member.
type Terms struct {
	Tolerations []corev1.Toleration
	// Exclusive says that two copies must never run, and Rooted that the object keeps data and has not asked to fail over.
	Exclusive, Rooted bool
}

// Notice is the taint manager's judgement.
func (m Member) Notice(terms Terms) Notice {
	if m.OutOfReach {
		return m.noticeOfLoss(terms)
	}
	var first Notice
	for _, taint := range m.Evicting {
		wait, tolerated := tolerance(terms.Tolerations, taint)
		if !tolerated {
			wait = 0
		}
		if at := taint.TimeAdded.Add(wait); wait != forever && (first.Why == "" || at.Before(first.At)) {
			first = Notice{Why: "has the taint " + taint.ToString(), At: at}
		}
	}
	if first.Why != "" && terms.Rooted {
		first.At, first.Held = time.Time{}, rootedWords
	}
	return first
}

const rootedWords = "its pods keep data in volume claims there, so it moves only if its policy sets failover.cluster"

func (m Member) noticeOfLoss(terms Terms) Notice {
	// Karmada's users name either key for this.
	wait, tolerated := tolerance(terms.Tolerations,
		corev1.Taint{Key: sealiftv1alpha1.TaintUnreachable, Effect: corev1.TaintEffectNoExecute}, corev1.Taint{Key: sealiftv1alpha1.TaintNotReady, Effect: corev1.TaintEffectNoExecute})
	if !tolerated {
		wait = DefaultAfter
	}
	notice := Notice{Why: "is lost", Lost: true}
	switch {
	case wait == forever || (m.LostSince.IsZero() && !m.Fenced):
		return Notice{}
	case terms.Rooted:
		notice.Held = rootedWords
	case m.Fenced:
		notice.At = time.Unix(0, 0)
	case terms.Exclusive:
		notice.Held = "its purgeMode is Directly, so it moves only once the member is fenced"
	case m.Paused:
		notice.Held = PausedWords
	default:
		notice.At = m.GivenUpAt(wait)
	}
	return notice
}
