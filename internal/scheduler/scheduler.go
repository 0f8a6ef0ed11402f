package scheduler

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Scheduler holds the ledger and the line of waiting gangs.
type Scheduler struct {
	// BindsAtOnce says that pods go exactly where they are planned, so the caller need not report them. It is for simulation.
	BindsAtOnce bool

	dims     *dimensions
	shapes   map[string]*shape
	rules    map[digest]*rules
	capacity vector
	members  []*member // by name
	byFreed  []*member // latest first
	tenants  map[string]*tenant
	suspects map[string]sets.Set[string] // nodes, by member
	pins     map[types.NamespacedName]*pin
	// unplanned are the services whose plans no longer say where their pods are.
	unplanned map[*tenant]bool

	queues     []*queue // by name
	reported   map[*queue]uint64
	priorities map[priorityKey]int32
	namespaces map[string]labels.Set

	waiting  map[string]*waiter
	classes  map[classKey]*class
	arrivals []*waiter
	// owedRoom lists the jobs that tenants are known to be leaving for.
	owedRoom []types.UID
	// settling are the classes that wait only for others' binds. heldUp has the nodes of their plans, with the contenders that they wait for.
	settling []*class
	heldUp   map[*node][]*heldSet

	// clock counts the changes that could let a waiting gang in. The rest are readings of it:
	// when a member last changed in more than its pods, when room that no gang would have given back
	// was last freed, when a queue last began to borrow more, and when the reasons for waits and the list of the settling were last renewed.
	clock, reshapedAt, vacatedAt, borrowedAt, explainedAt, settlingAt uint64
	passes                                                            uint64
	standingsStale                                                    bool
	now, wake, balancedAt                                             time.Time

	// Scratch for trials. repelled says that someone's anti-affinity closed a node in one.
	stamp     uint64
	scratch   []*occupant
	estimates []estimate
	reachable []*member
	repelled  bool
}

// Decision is a placement, an eviction, or news of why a gang waits.
type Decision struct {
	Gang string
	// Member, Plan and Grant are set for a placement. Its room is already held.
	Member string
	Plan   sealiftv1alpha1.Plan
	Grant  sealiftv1alpha1.Grant
	// Eviction is set for a gang that must give up its room. The caller removes it once it has.
	Eviction *sealiftv1alpha1.Eviction
	// Wait is set otherwise.
	Wait Wait
}

// New returns a scheduler with no members and no queues.
func New() *Scheduler {
	return &Scheduler{
		dims: newDimensions(), shapes: map[string]*shape{}, rules: map[digest]*rules{}, tenants: map[string]*tenant{}, clock: 1,
		reported: map[*queue]uint64{}, priorities: map[priorityKey]int32{}, namespaces: map[string]labels.Set{},
		heldUp: map[*node][]*heldSet{}, waiting: map[string]*waiter{}, classes: map[classKey]*class{}, pins: map[types.NamespacedName]*pin{}, unplanned: map[*tenant]bool{},
	}
}

// Submit puts a gang in line, in place of whatever was known under its ID.
func (s *Scheduler) Submit(gang Gang) {
	w := &waiter{Gang: gang, likeness: likeness(&gang, false)}
	if old := s.waiting[gang.ID]; old != nil {
		if old.Needs.Standing == gang.Needs.Standing && (old.likeness == w.likeness || old.likeness == likeness(&gang, true)) {
			return
		}
	}
	s.Remove(gang.ID)
	// Only a pass empties the arrivals, and none runs until the members have been read.
	if len(s.arrivals) > 2*len(s.waiting) {
		s.arrivals = slices.DeleteFunc(s.arrivals, func(w *waiter) bool { return s.waiting[w.ID] != w })
	}
	s.settlingAt = 0 // It may go before those that wait for binds.
	s.waiting[gang.ID] = w
	s.enter(w)
}

// WaitOf is the last reason that Schedule gave for a gang that is still in line.
func (s *Scheduler) WaitOf(id string) (Wait, bool) {
	if w := s.waiting[id]; w != nil && w.told != (Wait{}) {
		return w.told, true
	}
	return Wait{}, false
}

// Remove takes a gang out of line, or gives back the room that it holds.
func (s *Scheduler) Remove(id string) {
	s.dequeue(id)
	s.release(id)
}

func (s *Scheduler) dequeue(id string) {
	if w := s.waiting[id]; w != nil {
		s.leave(w)
		delete(s.waiting, id)
	}
}

// SetSuspects names the nodes that are used only by gangs that fit nowhere else.
func (s *Scheduler) SetSuspects(nodes []sealiftv1alpha1.NodeRef) {
	s.suspects = map[string]sets.Set[string]{}
	for _, ref := range nodes {
		if s.suspects[ref.Member] == nil {
			s.suspects[ref.Member] = sets.New[string]()
		}
		s.suspects[ref.Member].Insert(ref.Node)
	}
}

// Wake is when Schedule must be called even if nothing has changed; zero for never.
func (s *Scheduler) Wake() time.Time { return s.wake }

// Advance tells the time. Once that of Wake has come, whatever did not fit is worth another try.
func (s *Scheduler) Advance(now time.Time) {
	if s.now = now; !s.wake.IsZero() && !now.Before(s.wake) {
		s.wake = time.Time{}
		s.clock++
		s.reopenAll()
	}
}

func (s *Scheduler) wakeBy(when time.Time) {
	if s.wake.IsZero() || when.Before(s.wake) {
		s.wake = when
	}
}

// refresh moves the waiters whose queue or priority has changed, and has all tried again.
func (s *Scheduler) refresh() {
	if len(s.unplanned) > 0 {
		s.replanServices()
	}
	if !s.standingsStale {
		return
	}
	s.standingsStale = false
	var moved []*waiter
	for _, w := range s.waiting {
		if s.keyOf(w) != w.class.classKey {
			moved = append(moved, w)
		}
	}
	slices.SortFunc(moved, byAge)
	for _, w := range moved {
		s.leave(w)
		s.enter(w)
	}
	for c := range maps.Values(s.classes) {
		c.hope, c.unmarkableAt = hope{}, 0
	}
	s.reopenAll()
}

func (s *Scheduler) reopenAll() {
	for _, c := range s.classes {
		c.reopen()
	}
	for _, q := range s.queues {
		for _, e := range q.earmarks {
			e.triedAt = 0
		}
	}
}

// Version changes whenever something that did not fit may now.
func (s *Scheduler) Version() uint64 { return s.clock }
