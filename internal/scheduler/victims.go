package scheduler

import (
	"cmp"
	"slices"
	"sort"
)

// candidates lists the gangs on a member that a waiter may evict, cheapest first.
func (s *Scheduler) candidates(w *waiter, m *member, guaranteed bool) []victim {
	q := w.class.queue
	var candidates []victim
	for _, t := range m.tenants {
		v := victim{tenant: t}
		switch {
		case t.leaving || t.spare || t.service != nil:
			continue
		case slices.Contains(t.grant.GuestOf, w.Job):
			candidates = append(candidates, v)
			continue
		case q.spec.NeverPreempts:
			continue
		// A borrower in a reclaimer's place could be reclaimed in turn, and two queues would go on so for ever.
		case t.queue == q && t.grant.Priority < w.class.priority && (guaranteed || !t.grant.Reclaimed):
			v.grounds = GroundsPriority
		case t.queue != q && guaranteed && t.isBorrower():
			v.grounds = GroundsReclaim
		default:
			continue
		}
		if safe := t.grant.Since.Add(t.queue.spec.MinRuntime.Duration); !s.now.Before(safe) {
			candidates = append(candidates, v)
		} else {
			s.wakeBy(safe)
		}
	}
	slices.SortFunc(candidates, cheaper)
	return candidates
}

// isBorrower gives a queue's guarantee first to the gangs that won it back, so that what is reclaimed once stays so.
func (t *tenant) isBorrower() bool {
	var others map[*quota]vector
	if t.grant.Reclaimed {
		others = map[*quota]vector{}
		for _, c := range t.charges {
			others[c.quota] = slices.Clone(c.quota.settled).add(c.quota.reclaimed, -1)
		}
	}
	return t.queue.borrows(t.charges, others)
}

// fewest picks from candidates that would do together. It takes them in a few
// promising orders until the gang fits, and then spares each that it can.
func (s *Scheduler) fewest(set *podSet, candidates []victim, try func([]victim) *trial) *eviction {
	largest := slices.Clone(candidates)
	slices.SortStableFunc(largest, func(a, b victim) int { return cmp.Compare(b.devices, a.devices) })
	var best *eviction
	for _, order := range [][]victim{byYield(set, candidates), largest, candidates} {
		// A long prefix is seldom whittled down to beat a short one, and costs the most to try.
		if best != nil {
			order = order[:min(len(order), 4*len(best.victims)+4)]
		}
		order = reclaimable(order)
		enough := 1
		for enough < len(order) && !try(order[:enough]).fits() {
			enough *= 2
		}
		from := enough / 2
		enough = from + sort.Search(min(enough, len(order))-from+1, func(i int) bool { return try(order[:from+i]).fits() })
		if enough > len(order) {
			continue
		}
		victims := slices.SortedFunc(slices.Values(order[:enough]), cheaper)
		for i := len(victims) - 1; i >= 0; i-- {
			if rest := slices.Delete(slices.Clone(victims), i, i+1); try(rest).fits() {
				victims = rest
			}
		}
		if e := (&eviction{victims, try(victims)}); e.trial.fits() && e.better(best) {
			best = e
		}
	}
	return best
}

// byYield puts first the victims that make room for the most pods each, node by node.
func byYield(set *podSet, candidates []victim) []victim {
	type move struct {
		victims []victim
		room    vector
		yield   float64
	}
	moves := map[*node]*move{}
	var order []*move
	var occupants []*occupant
	// On one node, the largest go first: fewer of them make room.
	for _, v := range slices.Backward(candidates) {
		occupants = v.occupants(occupants[:0])
		for _, o := range occupants {
			if o.node.tier == nil || set.rules.excludes(o.node).Cause != causeNone {
				continue
			}
			m := moves[o.node]
			if m == nil {
				m = &move{room: slices.Clone(o.node.free)}
				moves[o.node], order = m, append(order, m)
			}
			if m.yield > 0 {
				continue
			}
			if m.room = m.room.add(o.request, int64(o.count)); len(m.victims) == 0 || m.victims[len(m.victims)-1] != v {
				m.victims = append(m.victims, v)
			}
			if gain := m.room.holds(set.request) - o.node.free.holds(set.request); gain > 0 {
				// A victim on many nodes makes room on each of them.
				m.yield = float64(min(max(gain, v.devices/max(set.devices, 1)), int64(set.count))) / float64(len(m.victims))
			}
		}
	}
	order = slices.DeleteFunc(order, func(m *move) bool { return m.yield == 0 })
	slices.SortStableFunc(order, func(a, b *move) int {
		return cmp.Or(cmp.Compare(b.yield, a.yield), cheaper(a.victims[0], b.victims[0]))
	})

	ordered, seen := make([]victim, 0, len(candidates)), make(map[*tenant]bool, len(candidates))
	for _, m := range append(order, &move{victims: candidates}) {
		for _, v := range m.victims {
			if !seen[v.tenant] {
				seen[v.tenant], ordered = true, append(ordered, v)
			}
		}
	}
	return ordered
}

// reclaimable leaves out a borrower whose queue is back within its guarantee once those before it have gone.
func reclaimable(order []victim) []victim {
	gone := map[*quota]vector{}
	return slices.DeleteFunc(slices.Clone(order), func(v victim) bool {
		if v.grounds == GroundsReclaim && !v.queue.borrows(v.charges, gone) {
			return true
		}
		for _, c := range v.charges {
			gone[c.quota] = gone[c.quota].add(c.amount, 1)
		}
		return false
	})
}
