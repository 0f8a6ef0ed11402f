package scheduler

import "slices"

// tellWaits gives a reason to each gang that is new in line, and to those whose reason has changed.
func (p *pass) tellWaits() {
	news := p.arrivals
	if p.arrivals = nil; p.explainedAt != p.reshapedAt {
		p.explainedAt = p.reshapedAt
		for _, c := range p.classes {
			if wait := p.waitOf(c); wait != c.wait {
				c.wait = wait
				for w := range c.waiters {
					news = append(news, w)
				}
			}
		}
		slices.SortFunc(news, byAge)
	}
	for _, w := range news {
		if w.arrived = false; p.waiting[w.ID] != w {
			continue
		}
		if w.class.wait == (Wait{}) {
			w.class.wait = p.waitOf(w.class)
		}
		if w.told != w.class.wait {
			w.told = w.class.wait
			p.decisions = append(p.decisions, Decision{Gang: w.ID, Wait: w.told})
		}
	}
}

// hope is what is known of whether a class could ever run.
type hope struct {
	// witness is a member that could hold it when idle, or may once it is in reach.
	witness   *member
	checkedAt uint64
}

// hopeful looks only at the members that have changed since it last did.
func (s *Scheduler) hopeful(c *class) bool {
	h := &c.hope
	if h.checkedAt >= max(s.reshapedAt, 1) || (h.witness != nil && h.witness.reshapedAt <= h.checkedAt) {
		return h.witness != nil
	}
	since := h.checkedAt
	if h.witness != nil {
		since = 0
	}
	*h = hope{checkedAt: s.clock}
	idle := terms{gang: &Gang{Needs: *c.needs}, queue: c.queue, view: viewIdle}
	for _, m := range s.members {
		if !m.joined || m.reshapedAt <= since {
			continue
		}
		if _, v := s.admit(c, m); !v.Never && (v.Obstacle == ObstacleUnavailable || v.Obstacle == ObstacleBarred || s.attempt(c, m, idle).fits() || s.growOn(c, m, idle) != nil) {
			h.witness = m
			break
		}
	}
	return h.witness != nil
}

func (s *Scheduler) waitOf(c *class) Wait {
	e := Explanation{Sets: c.asked, Hindrance: c.hindrance, Missing: s.missing(c.demand)}
	if c.hindrance.Sort != notHindered || e.Missing != "" {
		return e.wait(false, 0)
	}
	if e.Queue, e.Provisions = c.queue.name, c.queue.spec.Provisioning != nil; s.hopeful(c) {
		return e.wait(false, 0)
	}
	w, members := &waiter{Gang: Gang{Needs: *c.needs}, class: c}, 0
	for _, m := range s.members {
		if m.joined {
			if members++; members <= maxReasonsInMessage {
				e.Verdicts = append(e.Verdicts, s.verdict(w, m))
			}
		}
	}
	return e.wait(true, members)
}
