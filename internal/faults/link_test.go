package faults

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/failover"
)

// probeEvery is how often the hub asks a member whether it is there. Two probes in a row must fail.
const probeEvery = 3 * time.Second

// contact is how a hub stands with a member. With no link and no failure, it is connecting for the first time.
type contact struct {
	member  *member
	link    *link
	failing bool
	// lost is when the member last answered, and noticed when the hub gave it up.
	lost, noticed time.Time
	dialling      bool
}

// link is one unbroken watch of a member.
type link struct {
	line

	member *member
	since  time.Time
	cuts   int
	nodes  *watch[nodeState]
	pods   *watch[*corev1.Pod]
	jobs   *watch[*jobState]
}

func (h *hub) contact(name string) *contact {
	return h.contacts[slices.IndexFunc(h.contacts, func(c *contact) bool { return c.member.name == name })]
}

// triedAll reports whether every member has been read, or has failed to be.
func (h *hub) triedAll() bool {
	return !slices.ContainsFunc(h.contacts, func(c *contact) bool { return c.link == nil && !c.failing })
}

func (h *hub) dial(c *contact) {
	if c.dialling {
		return
	}
	began := h.w.now()
	c.dialling = true
	h.after(h.w.between(10*time.Millisecond, pick(h.w.dice, 200*time.Millisecond, 4*time.Second)), func() {
		switch c.dialling = false; {
		case !c.member.cut:
			h.connect(c)
		case !c.failing:
			h.giveUp(c, began)
		}
	})
}

func (h *hub) connect(c *contact) {
	h.w.tell("the hub has a link to %s", c.member.name)
	m, l := c.member, &link{member: c.member, since: h.w.now()}
	c.link, c.failing = l, false
	h.placer.core.ResetMember(m.name)
	l.nodes = m.nodeFeed.follow(&l.line, 0, func(_, n nodeState, _ bool) {
		if h.placer.seeNode(m.name, n); !n.ready {
			h.wakeWorks(m.name, "")
		}
	})
	l.pods = m.podFeed.follow(&l.line, 0, func(_, p *corev1.Pod, gone bool) { h.placer.seePod(m.name, p, gone) })
	l.jobs = m.jobFeed.follow(&l.line, 0, func(_, j *jobState, _ bool) { h.wakeWorks(m.name, j.id) })
	h.contactChanged(c)
}

func (h *hub) giveUp(c *contact, lastHeard time.Time) {
	h.w.tell("the hub has lost touch with %s", c.member.name)
	if c.link != nil {
		c.link.closed = true
		h.placer.core.ResetMember(c.member.name)
	}
	c.link, c.failing, c.lost, c.noticed = nil, true, lastHeard, h.w.now()
	h.contactChanged(c)
}

// feelCut stops or resumes a link's watches. The hub notices only a cut that lasts.
func (h *hub) feelCut(m *member) {
	c := h.contact(m.name)
	l := c.link
	switch {
	case l == nil && !m.cut:
		h.dial(c)
	case l == nil:
	case m.cut:
		l.cut, l.cuts = true, l.cuts+1
		cuts, lastHeard := l.cuts, h.w.now().Add(-h.w.between(0, probeEvery))
		if lastHeard.Before(l.since) {
			lastHeard = l.since
		}
		h.after(h.w.between(probeEvery, 4*probeEvery), func() {
			if l.cut && l.cuts == cuts {
				h.giveUp(c, lastHeard)
			}
		})
	default:
		l.cut = false
		l.nodes.stir()
		l.pods.stir()
		l.jobs.stir()
	}
}

func (h *hub) contactChanged(changed *contact) {
	h.placer.describe(changed.member.name)
	for _, c := range h.contacts {
		if c == changed || c.failing {
			h.healthChanged(c.member.name)
		}
	}
	if h.triedAll() {
		for _, c := range h.contacts {
			h.wakeWorks(c.member.name, "")
		}
	}
}

func (h *hub) healthChanged(member string) {
	h.clusterQueue.add(member)
	for _, o := range h.works.objects {
		if o.value.member == member {
			h.wrapperQueue.add(o.value.job.name)
			h.workQueue.add(o.key)
		}
	}
}

// wakeWorks takes an empty ID for all of a member's.
func (h *hub) wakeWorks(member, id string) {
	for _, o := range h.works.objects {
		if o.value.member == member && (id == "" || o.value.id == id) {
			h.workQueue.add(o.key)
		}
	}
}

func (h *hub) describeContact(member string) failover.Contact {
	c := h.contact(member)
	described := failover.Contact{Up: c.link != nil, Failing: c.failing, LastHeard: c.lost, Noticed: c.noticed, Members: len(h.contacts)}
	for _, other := range h.contacts {
		if other.failing {
			described.Lost++
		} else if c.failing && other.link != nil && other.link.since.After(described.Returned) {
			described.Returned = other.link.since
		}
	}
	return described
}

func (h *hub) health(member string) failover.Member {
	return failover.Assess(h.clusters.get(member), h.describeContact(member))
}

// reconcileCluster keeps a member's taints.
func (t *task) reconcileCluster(name string) error {
	cluster := t.clusters.read(name)
	taints := failover.Taints(&cluster.Spec, t.describeContact(name), t.w.now())
	if slices.EqualFunc(taints, cluster.Spec.Taints, func(a, b corev1.Taint) bool { return a.Key == b.Key && a.TimeAdded.Equal(b.TimeAdded) }) {
		return nil
	}
	for i, taint := range taints {
		taints[i].TimeAdded = new(metav1.NewTime(taint.TimeAdded.Truncate(time.Second)))
	}
	_, err := t.clusters.update(t, name, cluster.ResourceVersion, func(o *sealiftv1alpha1.MemberCluster) { o.Spec.Taints = taints })
	return ignoreStale(err)
}

// reach is travel for a request to a member.
func (t *task) reach(l *link) error {
	if err := t.travel(l.member.name); err != nil || l.closed || l.cut {
		return errTimeout
	}
	return nil
}

// sendTo is send for a write to a member.
func (t *task) sendTo(l *link, apply func() error) error {
	if err := t.reach(l); err != nil {
		return err
	}
	return t.arrive(l.member.name, apply)
}
