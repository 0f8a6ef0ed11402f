package provision

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"sealift.dev/sealift/internal/scheduler"
)

// idleOut reports whether something has been idle for the queue's whole timeout.
func (p *plan) idleOut(s *site, node string, idle bool) bool {
	if !idle {
		return false
	}
	key := s.Footprint.Cluster + "/" + node
	p.idle[key] = cmp.Or(p.wasIdle[key], p.Now)
	return p.due(p.idle[key].Add(s.menu.idle))
}

// retire cordons the nodes that have been idle for long, and gives up those that are seen cordoned and still idle.
func (p *plan) retire(s *site) {
	if s.Cluster.Cluster == nil || s.doomed || s.next.IsPaused() || (s.Member.Joined && !s.Member.Reached) {
		return
	}
	unused := p.idleOut(s, "", !s.occupied() && len(s.wanted) == 0)
	spent := sets.New[string]()
	for _, room := range s.Rooms {
		if idle := !s.busy(room) && !s.wanted.Has(room.Name); p.idleOut(s, room.Name, idle) || unused || (idle && retiring(room)) {
			spent.Insert(room.Name)
		}
	}
	ready := true
	for i, entry := range s.entries() {
		own := s.pools[entry.Name]
		going := slices.DeleteFunc(slices.Clone(own.rooms), func(room scheduler.Room) bool { return !spent.Has(room.Name) })
		// While a pool is owed nodes, lowering its size would only cancel those.
		if !unused && (s.owed(entry) > 0 || (p.WholePools && len(going) < len(own.rooms))) {
			going = nil
		}
		cordoned := p.cordon(s, own, going)
		if ready = ready && cordoned; cordoned && !unused && len(going) > 0 && len(own.rooms)-len(going) < int(ptr.Deref(entry.Replicas, 0)) {
			s.entries()[i].Replicas, s.vacates = new(int32(len(own.rooms)-len(going))), append(s.vacates, names(going)...)
			s.reasons = append(s.reasons, fmt.Sprintf("%d of pool %s were idle for %s", len(going), entry.Name, s.menu.idle))
			p.noteUseless(s, entry.Name)
		}
	}
	if s.doomed = unused && ready; s.doomed {
		s.vacates, s.reasons = names(s.Rooms), append(s.reasons, fmt.Sprintf("it was idle for %s", s.menu.idle))
		for _, entry := range s.entries() {
			p.noteUseless(s, entry.Name)
		}
	}
}

// cordon makes some of a pool's nodes the retiring ones, and reports whether they are already.
func (p *plan) cordon(s *site, own *pool, going []scheduler.Room) bool {
	done, leaving := true, sets.New(names(going)...)
	for _, room := range own.rooms {
		switch {
		case leaving.Has(room.Name) && !retiring(room):
			done, p.Retire[s.Name] = false, append(p.Retire[s.Name], room.Name)
		case !leaving.Has(room.Name) && retiring(room) && !own.shrinking:
			done, p.Release[s.Name] = false, append(p.Release[s.Name], room.Name)
		}
	}
	return done
}

// noteUseless keeps nodes that did not take their gang from being ordered again and again.
func (p *plan) noteUseless(s *site, pool string) {
	if p.unserved.Has(s.order.For) && s.pools[pool].arrived > 0 {
		p.setBack(s, pool, "the nodes of cluster "+s.Name+" did not take the gang that they were made for")
	}
}
