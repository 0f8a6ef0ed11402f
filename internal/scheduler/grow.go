package scheduler

import (
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

const defaultGrowthTimeout = 15 * time.Minute

// pool is nodes that a member's autoscaler can add. A gang that is sent there has no
// nodes yet, so its room is held in the pool as a whole: until all its pods are bound,
// others get room on the pool's nodes only by the same reckoning.
type pool struct {
	sealiftv1alpha1.Pool

	shape *shape
}

func (s *Scheduler) readPools(specs []sealiftv1alpha1.Pool) []*pool {
	var pools []*pool
	for _, spec := range specs {
		allocatable := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}
		maps.Copy(allocatable, spec.Allocatable)
		sh := s.dims.shape(Node{Labels: spec.Labels, Taints: spec.Taints, Allocatable: allocatable, Ready: true})
		sh.pooled, pools = true, append(pools, &pool{spec, sh})
	}
	return pools
}

func (m *member) poolShaped(sh *shape) *pool {
	if at := slices.IndexFunc(m.pools, func(p *pool) bool { return p.shape == sh }); at >= 0 {
		return m.pools[at]
	}
	return nil
}

// isGrowing reports whether a node is in a pool that some gang has unbound pods for.
func (m *member) isGrowing(n *node) bool {
	return slices.ContainsFunc(m.growing, func(t *tenant) bool {
		return slices.ContainsFunc(t.sets, func(set *heldSet) bool {
			return len(set.plan) > 0 && set.plan[0].Pool != "" && n.has(set.plan[0].Labels) && set.unbound() > 0
		})
	})
}

// grown is a pool at its maximum, less the room of the gangs that already wait for it. A node that has
// come counts as it will be, since its GPUs may show only later. No more are listed than some pods could use.
func (m *member) grown(p *pool, pods int32, idle bool) []*node {
	var nodes []*node
	add := func(name string) *node {
		nodes = append(nodes, newNode(name, p.shape))
		return nodes[len(nodes)-1]
	}
	left := p.MaxNodes
	for _, n := range m.allNodes() {
		if idle || !n.has(p.Labels) {
			continue
		}
		if left--; n.shape.cordoned {
			continue
		}
		next := add(n.name)
		for dim := range next.free {
			used := n.shape.allocatable.at(dim) - n.free.at(dim)
			next.free[dim] = min(next.free[dim], max(next.free[dim], n.shape.allocatable.at(dim))-used)
		}
	}
	for _, t := range m.growing {
		for _, set := range t.sets {
			if idle || len(set.plan) == 0 || set.plan[0].Pool != p.Name {
				continue
			}
			for i, waiting := 0, int64(set.unbound()); waiting > 0 && (i < len(nodes) || left > 0); i++ {
				if i == len(nodes) {
					left--
					add(p.Name + "+" + strconv.Itoa(i))
				}
				taken := min(nodes[i].free.holds(set.request), waiting)
				nodes[i].free, waiting = nodes[i].free.add(set.request, -taken), waiting-taken
			}
		}
	}
	for range min(left, pods) {
		add(p.Name + "+" + strconv.Itoa(len(nodes)))
	}
	return nodes
}

// grow finds the first pool, by member, that could hold a gang.
func (s *Scheduler) grow(w *waiter, members []*member) *trial {
	base := terms{gang: &w.Gang, queue: w.class.queue}
	if w.earmark != nil {
		if base.lifted = []*earmark{w.earmark}; w.earmark.firm {
			return nil
		}
	}
	var best *trial
	for _, m := range members {
		if best == nil || m.Name < best.member.Name {
			if t := s.growOn(w.class, m, base); t != nil {
				best = t
			}
		}
	}
	return best
}

func (s *Scheduler) growOn(c *class, m *member, terms terms) *trial {
	for _, p := range m.pools {
		if terms.pooled = m.grown(p, c.pods, terms.view == viewIdle); len(terms.pooled) > 0 {
			if t := s.attempt(c, m, terms); t.fits() {
				return t
			}
		}
	}
	return nil
}
