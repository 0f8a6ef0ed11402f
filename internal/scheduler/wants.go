package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// wantsPerWorkspace bounds the gangs that nodes are sought for at one time. The rest follow as those start.
const wantsPerWorkspace = 100

// Want is a gang that has no room, in a queue that may get nodes for it.
type Want struct {
	Gang
	Queue, Workspace, Stage string
	// Alike is equal for gangs that would get the same answer.
	Alike string
	// Closed has the verdict of each on-demand member that will not take it, whatever its room.
	Closed map[string]Verdict
	// Tied says why no new cluster would; empty if one may.
	Tied string

	queue *queue
	// layouts are by member; a cluster that is none yet has the one under "".
	layouts map[string]*layout
	// own is the quota that it holds or has been promised, by the index of each.
	own []vector
}

// Mover is the next attempt of a gang that must leave its member, and the ID of the one that it has.
type Mover struct {
	Next Gang
	From string
}

// Provisions reports whether some queue may get nodes for its gangs.
func (s *Scheduler) Provisions() bool {
	return slices.ContainsFunc(s.queues, func(q *queue) bool { return q.defined && q.spec.Provisioning != nil })
}

// WorkspaceOf gives that of a hub namespace.
func (s *Scheduler) WorkspaceOf(namespace string) string {
	return sealiftv1alpha1.WorkspaceOf(namespace, s.namespaces[namespace])
}

// listWants puts movers first, then those in line, and last the gang that is asked about, which may be nil.
func (s *Scheduler) listWants(d *Draft, movers []Mover, asked *Gang) {
	counts := map[string]int{}
	add := func(w *waiter, own []charge) {
		c, workspace := w.class, s.WorkspaceOf(w.Namespace)
		isAsked := asked != nil && asked.ID == w.ID
		if c.queue == nil || c.queue.spec.Provisioning == nil || c.hindrance.Sort != notHindered || (counts[workspace] >= wantsPerWorkspace && !isAsked) || s.missing(c.demand) != "" {
			return
		}
		if counts[workspace]++; isAsked {
			asked = nil
		}
		d.Wants = append(d.Wants, s.want(d, w, own))
	}
	for _, m := range movers {
		if old := s.tenants[m.From]; old != nil && old.held() {
			add(&waiter{Gang: m.Next, class: &class{classKey: classKey{queue: old.queue}, demand: s.compile(&m.Next)}}, old.charges)
		}
	}
	for _, q := range s.queues {
		for _, w := range q.lacking() {
			if w.earmark != nil {
				add(w, w.earmark.charges)
			} else {
				add(w, nil)
			}
		}
	}
	if asked != nil {
		add(s.asWaiter(*asked), nil)
	}
}

// lacking lists the first of a provisioning queue's waiters, less those that are about to have room.
func (q *queue) lacking() (all []*waiter) {
	if q.spec.Provisioning == nil {
		return nil
	}
	for _, g := range q.groups {
		for _, c := range g.classes {
			for i := 0; i < len(c.lanes) && !c.settling; i++ {
				all = append(all, c.lanes[i].waiters[:min(len(c.lanes[i].waiters), wantsPerWorkspace)]...)
			}
		}
	}
	slices.SortFunc(all, inLine)
	for _, e := range slices.Backward(q.earmarks) {
		if !e.firm && !e.owner.class.settling {
			all = slices.Insert(all, 0, e.owner)
		}
	}
	return all
}

func (s *Scheduler) want(d *Draft, w *waiter, own []charge) *Want {
	c := w.class
	want := &Want{
		Gang: w.Gang, Queue: c.queue.name, Workspace: s.WorkspaceOf(w.Namespace), Stage: s.namespaces[w.Namespace][sealiftv1alpha1.StageLabel],
		Alike: w.ID, Closed: map[string]Verdict{}, Tied: s.tied(c.demand),
		queue: d.queueLike(c.queue), layouts: map[string]*layout{"": c.clone()}, own: make([]vector, len(c.queue.quotas)),
	}
	if len(own) == 0 && w.likeness != (digest{}) {
		want.Alike = c.queue.name + string(w.likeness[:])
	}
	for _, charge := range own {
		want.own[charge.quota.index] = slices.Clone(charge.amount)
	}
	for _, m := range s.members {
		if !m.joined || !m.OnDemand || m.Workspace != want.Workspace {
			continue
		}
		if l, verdict := s.admit(c, m); verdict.Obstacle != ObstacleNone {
			want.Closed[m.Name] = verdict
		} else {
			want.layouts[m.Name] = l.clone()
		}
	}
	return want
}

// clone shares nothing that a trial changes.
func (l *layout) clone() *layout {
	own := &layout{topology: l.topology}
	for _, set := range l.sets {
		next := *set
		next.rules = set.rules.and(nil, nil)
		own.sets = append(own.sets, &next)
	}
	for _, set := range l.order {
		own.order = append(own.order, own.sets[set.index])
	}
	return own
}

// newCluster is the storage of one that does not exist yet: no claims, and any class.
type newCluster struct{ Policies }

func (newCluster) Volume(_, _ string) (*corev1.NodeSelector, bool)   { return nil, false }
func (newCluster) StorageClass(*string) (*corev1.NodeSelector, bool) { return nil, true }

func (s *Scheduler) tied(d *demand) string {
	switch {
	case len(d.needs.Members) > 0:
		return "the job's " + sealiftv1alpha1.MembersAnnotation + " keeps it to members that exist"
	case len(d.needs.Lacking) > 0:
		return "a new cluster has no " + d.needs.Lacking[0].String()
	}
	t := tailoring{Scheduler: s, Policies: newCluster{}, demand: d}
	for _, set := range d.sets {
		if len(set.outline.ResourceClaims) > 0 {
			return "its pods claim devices, and the catalog does not say which a new node has"
		}
		for _, volume := range set.outline.Volumes {
			if _, problem := t.volume(&member{}, volume.PersistentVolumeClaim.ClaimName); problem != "" {
				return "a new cluster " + problem
			}
		}
	}
	return ""
}
