package scheduler

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"sealift.dev/sealift/internal/workload"
)

// traits are what makes one pod a bad neighbour for another: host ports and required anti-affinity.
type traits struct {
	namespace string
	labels    labels.Set
	ports     []corev1.ContainerPort
	repels    []repulsion
}

// repulsion keeps a pod out of any domain that has a pod which it selects.
type repulsion struct {
	key      string
	selector labels.Selector
	// namespaces is nil for all. A selector of namespaces is taken to match them all.
	namespaces []string
}

func readTraits(namespace string, own labels.Set, spec *corev1.PodSpec) *traits {
	t := &traits{namespace: namespace, labels: own}
	for i, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, port := range c.Ports {
			// An init container has ended by the time that its pod runs, unless it is a sidecar.
			if port.HostPort != 0 && (i >= len(spec.InitContainers) || c.RestartPolicy != nil) {
				port.Protocol, port.HostIP = cmp.Or(port.Protocol, corev1.ProtocolTCP), cmp.Or(port.HostIP, anyAddress)
				t.ports = append(t.ports, port)
			}
		}
	}
	for _, term := range workload.AntiAffinity(spec) {
		r := repulsion{key: term.TopologyKey, selector: labels.Nothing(), namespaces: term.Namespaces}
		if term.LabelSelector != nil {
			r.selector = narrowed(narrowed(selector(term.LabelSelector), own, term.MatchLabelKeys, selection.In), own, term.MismatchLabelKeys, selection.NotIn)
		}
		if term.NamespaceSelector != nil {
			r.namespaces = nil
		} else if len(r.namespaces) == 0 {
			r.namespaces = []string{namespace}
		}
		t.repels = append(t.repels, r)
	}
	return t
}

const anyAddress = "0.0.0.0"

func narrowed(s labels.Selector, own labels.Set, keys []string, operator selection.Operator) labels.Selector {
	for _, key := range keys {
		if requirement, err := labels.NewRequirement(key, operator, []string{own[key]}); err == nil && own.Has(key) {
			s = s.Add(*requirement)
		}
	}
	return s
}

// same need look only at labels, since the rest of a pod's traits cannot change.
func (t *traits) same(other *traits) bool {
	return t == other || (t != nil && other != nil && maps.Equal(t.labels, other.labels))
}

func (t *traits) picky() bool { return len(t.ports)+len(t.repels) > 0 }

// keepsApart reports whether two such pods may not share a node. Nil has no traits.
func (t *traits) keepsApart() (apart bool) {
	if t != nil {
		t.clashes(t, func(string) { apart = true })
	}
	return apart
}

func (r repulsion) selects(other *traits) bool {
	return (r.namespaces == nil || slices.Contains(r.namespaces, other.namespace)) && r.selector.Matches(other.labels)
}

// clashes calls found with each topology key by which two pods must be apart.
func (t *traits) clashes(other *traits, found func(key string)) {
	for _, a := range t.ports {
		if slices.ContainsFunc(other.ports, func(b corev1.ContainerPort) bool {
			return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || a.HostIP == anyAddress || b.HostIP == anyAddress)
		}) {
			found(nodeName)
		}
	}
	for _, r := range t.repels {
		if r.selects(other) {
			found(r.key)
		}
	}
	for _, r := range other.repels {
		if r.selects(t) {
			found(r.key)
		}
	}
}

// neighbours are the domains that one pod set must keep out of. Nil is none.
type neighbours struct {
	own    *traits
	closed map[string]map[string]bool // values, by topology key
}

// add takes in a pod on a node, and reports whether it clashes.
func (nb *neighbours) add(n *node, other *traits) bool {
	clashed := false
	nb.own.clashes(other, func(key string) {
		if value, has := n.label(key); has {
			if nb.closed[key] == nil {
				nb.closed[key] = map[string]bool{}
			}
			nb.closed[key][value], clashed = true, true
		}
	})
	return clashed
}

func (nb *neighbours) close(n *node) bool {
	if nb == nil {
		return false
	}
	for key, values := range nb.closed {
		if value, has := n.label(key); has && values[value] {
			return true
		}
	}
	return false
}

// neighbours walks all the member's pods only for a set that is picky itself.
func (t *trial) neighbours(set *podSet) *neighbours {
	if set.outline == nil || (len(t.member.repelling) == 0 && !slices.ContainsFunc(t.sets, func(set *podSet) bool { return set.traits.picky() })) {
		return nil
	}
	nb := &neighbours{own: set.traitsOf(t.gang), closed: map[string]map[string]bool{}}
	consider := func(o *occupant) {
		if o.traits != nil && t.sees(o) && nb.add(o.node, o.traits) && len(nb.own.repels) == 0 && len(o.traits.repels) > 0 {
			t.s.repelled = true
		}
	}
	if nb.own.picky() {
		for _, n := range t.member.allNodes() {
			for _, o := range n.occupants {
				consider(o)
			}
		}
	} else {
		for o := range t.member.repelling {
			consider(o)
		}
	}
	for _, other := range t.sets {
		for _, share := range t.plan[other.index] {
			nb.add(share.node, other.traitsOf(t.gang))
		}
	}
	return nb
}
