package scheduler

import "slices"

// The bounds of a search. A larger gang gets only the greedy orders.
const (
	searchPods  = 64
	searchSteps = 20_000
)

// search tries every way to divide a small gang's pod sets among the nodes. It is for the
// gang whose sets each fit alone, and get in each other's way. It returns nil if it finds none.
func (t trial) search() *trial {
	t.begin()
	var pods int32
	options := make([][]*node, len(t.order))
	for i, set := range t.order {
		if pods += set.count; pods > searchPods {
			return nil
		}
		nb := t.neighbours(set)
		for n := range t.candidates(set) {
			if t.holds(set, n, nb) > 0 {
				if options[i] = append(options[i], n); len(options[i]) == searchPods {
					break
				}
			}
		}
	}
	s := searcher{trial: &t, options: options, steps: searchSteps}
	if !s.fill(0, 0, t.order[0].count) {
		return nil
	}
	// Going over the answer once more gives it its cost.
	found := t.plan
	t.begin()
	t.placed = 0
	for _, set := range t.order {
		for i, share := range found[set.index] {
			t.take(set, share.node, share.pods, t.contendersFor(share.node, set, share.pods, i < len(found[set.index])-1))
		}
	}
	return &t
}

type searcher struct {
	*trial

	options [][]*node
	steps   int
}

// fill places the last pods of one set on its options from one on, and then all later sets.
func (s *searcher) fill(position, from int, left int32) bool {
	if left == 0 {
		return position+1 == len(s.order) || s.fill(position+1, 0, s.order[position+1].count)
	}
	set := s.order[position]
	nb := s.neighbours(set)
	for i := from; i < len(s.options[position]); i++ {
		n := s.options[position][i]
		most := min(s.holds(set, n, nb), left)
		if alone := (neighbours{own: set.traitsOf(s.gang), closed: map[string]map[string]bool{}}); nb != nil && alone.add(n, alone.own) {
			most = min(most, 1)
		}
		for pods := most; pods > 0 && s.steps > 0; pods-- {
			s.steps--
			s.spend(set, n, pods)
			s.plan[set.index] = append(s.plan[set.index], share{n, pods})
			if s.fill(position, i+1, left-pods) {
				return true
			}
			s.plan[set.index] = slices.Delete(s.plan[set.index], len(s.plan[set.index])-1, len(s.plan[set.index]))
			s.spend(set, n, -pods)
		}
	}
	return false
}
