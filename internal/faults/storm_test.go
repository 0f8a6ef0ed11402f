package faults

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// stormLasts is for how long faults begin. Each of them ends by itself.
const stormLasts = time.Minute

// brewStorm leaves some kinds of fault out of each run, so that the others get to go deep.
func (w *world) brewStorm() {
	w.odds = map[event]float64{}
	for _, fault := range wireFaults {
		w.odds[fault] = pick(w.dice, 0, 0, 0.02, 0.15)
	}
	w.odds[crashBeforeWrite] /= 5
	w.odds[crashAfterWrite] /= 5
	w.lateness = pick(w.dice, 4*time.Second, landsWithin-time.Second)
	w.odds[staleTakeover] = pick(w.dice, 0, 0.5)
	for _, fault := range fleetFaults {
		for range pick(w.dice, 0, 0, 1, 2) {
			w.after(w.between(0, stormLasts), func() { w.inflict(fault, pick(w.dice, w.members...), pick(w.dice, w.jobs...)) })
		}
	}
	w.spite, w.spitefulness = []event{pick(w.dice, fleetFaults...), pick(w.dice, fleetFaults...)}, pick(w.dice, 0.02, 0.05, 0.2)
	if w.sabotage.storm != nil {
		w.sabotage.storm(w)
	}
	w.after(stormLasts, func() { w.odds = nil })
}

// provoke may aim a fault at a job that has just been written to, since the worst moments last milliseconds.
func (w *world) provoke(j *job, member string) {
	if w.odds != nil && member != "" && w.chance(w.spitefulness) {
		fault := pick(w.dice, w.spite...)
		w.after(w.moment(), func() { w.inflict(fault, w.member(member), j) })
	}
}

func (w *world) inflict(fault event, m *member, j *job) {
	lasts := w.between(100*time.Millisecond, pick(w.dice, 5*time.Second, time.Minute))
	switch fault {
	case hubKilled:
		if !w.hub.closed {
			w.note(fault, "")
			w.hub.die()
		}
	case memberCut:
		m.cutOff(lasts)
	case memberFenced:
		m.cutOff(lasts + 10*time.Second)
		w.after(w.between(0, 30*time.Second), m.fence)
	case memberDrained:
		w.note(fault, m.name)
		w.setDrained(m, true)
		w.after(lasts, func() { w.setDrained(m, false) })
	case nodeSilenced:
		m.silence(pick(w.dice, m.nodes...), lasts)
	case podEvicted, podCrashed:
		if at := slices.IndexFunc(m.runs, (*run).running); at >= 0 {
			m.runs[at].strike(fault)
		}
	case roomTaken:
		m.intrude(pick(w.dice, m.nodes...), lasts)
	case jobSuspended, jobBlinks:
		if fault == jobBlinks {
			lasts = w.between(0, time.Second)
		}
		if w.setSuspended(j, true) {
			w.note(fault, j.name)
			w.after(lasts, func() { w.setSuspended(j, false) })
		}
	case jobDeleted:
		if w.chance(0.5) && w.wrappers.delete(j.name) == nil {
			w.note(fault, j.name)
			j.deleted = true
		}
	}
}

func (w *world) setSuspended(j *job, suspend bool) bool {
	_, err := w.wrappers.update(j.name, anyVersion, func(o *workloadv1beta2.AppWrapper) { o.Spec.Suspend = suspend })
	return err == nil
}

func (w *world) changeMember(m *member, change func(*sealiftv1alpha1.MemberClusterSpec)) {
	_, _ = w.clusters.update(m.name, anyVersion, func(o *sealiftv1alpha1.MemberCluster) { change(&o.Spec) }) // No member leaves.
}

func (w *world) setDrained(m *member, drained bool) {
	w.changeMember(m, func(spec *sealiftv1alpha1.MemberClusterSpec) {
		spec.Taints = slices.DeleteFunc(slices.Clone(spec.Taints), func(t corev1.Taint) bool { return t.Key == sealiftv1alpha1.TaintDrain })
		if drained {
			spec.Taints = append(spec.Taints, corev1.Taint{Key: sealiftv1alpha1.TaintDrain, Effect: corev1.TaintEffectNoExecute})
		}
	})
}

// cutOff severs only the hub's way to a member, whose pods go on.
func (m *member) cutOff(lasts time.Duration) {
	if m.cut {
		return
	}
	m.w.note(memberCut, m.name)
	m.cut = true
	m.w.hub.feelCut(m)
	m.w.after(lasts, func() {
		m.w.tell("%s is in reach again", m.name)
		m.cut = false
		m.w.hub.feelCut(m)
	})
}

// fence is an honest administrator's: all that is on the member is stopped first.
func (m *member) fence() {
	if !m.cut {
		return
	}
	m.w.note(memberFenced, m.name)
	for _, r := range m.runs {
		for _, p := range r.pods {
			r.disrupt(p)
			if p.process < completed {
				p.process = killed
			}
		}
		r.sync()
	}
	m.w.changeMember(m, func(spec *sealiftv1alpha1.MemberClusterSpec) { spec.FencedAt = new(metav1.NewTime(m.w.stamp())) })
}
