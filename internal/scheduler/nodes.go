package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Node is what the scheduler needs to know of a node.
type Node struct {
	Name        string
	Labels      map[string]string
	Taints      []corev1.Taint
	Allocatable corev1.ResourceList
	Ready       bool
	Cordoned    bool
}

type (
	// node outlives its Node for as long as it has occupants; shape is nil meanwhile.
	node struct {
		name      string
		hostname  string
		shape     *shape
		occupants []*occupant
		// free is what its occupants leave. It is below zero where an earmark waits for others to go.
		free vector
		// busy counts the devices of all its occupants but earmarks.
		busy int64
		tier *tier

		// These belong to the trial that has this stamp.
		stamp    uint64
		room     vector
		credited bool
	}

	// shape is what some nodes have in common, so that a pod's rules are checked once for them all.
	shape struct {
		key         string
		sample      *corev1.Node // the labels and taints, less the hostname label
		allocatable vector
		devices     int64
		ready       bool
		cordoned    bool
		nodes       int
		// pooled marks the shape of a pool's nodes as they will be once it has grown.
		pooled bool
	}

	// tier is a member's usable nodes that have the same number of devices free,
	// by free CPU. A fit walks only the tiers that could hold a pod, and stops when it has enough.
	tier struct {
		tierKey

		nodes []*node
	}

	// tierKey sorts in the order that packs tightly: nodes with no devices to
	// strand, then those in use, then whole ones, each by what is free.
	tierKey struct {
		devices, whole bool
		free           int64
	}
)

func (k tierKey) compare(other tierKey) int {
	return cmp.Or(compareBools(k.devices, other.devices), compareBools(k.whole, other.whole), cmp.Compare(k.free, other.free))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (m *member) node(name string) *node {
	n := m.nodes[name]
	if n == nil {
		n = &node{name: name, free: make(vector, dimMemory+1)}
		m.nodes[name] = n
	}
	return n
}

func (d *dimensions) shape(spec Node) *shape {
	shared, allocatable := maps.Clone(spec.Labels), d.vector(spec.Allocatable)
	delete(shared, corev1.LabelHostname)
	key := fmt.Sprintf("%q %t %t %s", allocatable.key(), spec.Ready, spec.Cordoned, labels.Set(shared))
	for _, taint := range spec.Taints {
		key += " " + taint.ToString()
	}
	return &shape{
		key: key, sample: &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: shared}, Spec: corev1.NodeSpec{Taints: spec.Taints}},
		allocatable: allocatable, devices: d.deviceCount(allocatable), ready: spec.Ready, cordoned: spec.Cordoned,
	}
}

// SetNode adds a node or changes it.
func (s *Scheduler) SetNode(member string, spec Node) {
	m, sh := s.member(member), s.dims.shape(spec)
	n := m.node(spec.Name)
	if n.shape != nil && n.shape.key == sh.key && n.hostname == spec.Labels[corev1.LabelHostname] {
		return
	}
	s.unshape(m, n)
	if s.shapes[sh.key] == nil {
		s.shapes[sh.key] = sh
	}
	n.hostname, n.shape = spec.Labels[corev1.LabelHostname], s.shapes[sh.key]
	n.shape.nodes++
	m.hostnames[n.hostname]++
	n.free, s.capacity, m.devices = n.free.add(sh.allocatable, 1), s.capacity.add(sh.allocatable, 1), m.devices+sh.devices
	m.file(n)
	s.reshaped(m)
}

// RemoveNode takes a node out of a member.
func (s *Scheduler) RemoveNode(member, name string) {
	if m := s.member(member); m.nodes[name] != nil {
		n := m.nodes[name]
		s.unshape(m, n)
		m.forgetIfUnused(n)
		s.reshaped(m)
	}
}

func (s *Scheduler) unshape(m *member, n *node) {
	sh := n.shape
	if sh == nil {
		return
	}
	s.replan(n)
	m.unfile(n)
	n.free, s.capacity, m.devices = n.free.add(sh.allocatable, -1), s.capacity.add(sh.allocatable, -1), m.devices-sh.devices
	if m.hostnames[n.hostname]--; m.hostnames[n.hostname] == 0 {
		delete(m.hostnames, n.hostname)
	}
	if sh.nodes--; sh.nodes == 0 {
		delete(s.shapes, sh.key)
	}
	n.shape = nil
}

func (m *member) forgetIfUnused(n *node) {
	if n.shape == nil && len(n.occupants) == 0 {
		delete(m.nodes, n.name)
	}
}

func (d *dimensions) tierOf(sh *shape, free vector) tierKey {
	key := tierKey{devices: sh.devices > 0, free: d.deviceCount(free)}
	// A node with devices is judged by those alone, since system pods take a little CPU everywhere.
	if key.whole = key.free == sh.devices; !key.devices {
		key.whole = free.at(dimPods) == sh.allocatable.at(dimPods)
	}
	return key
}

func (m *member) file(n *node) {
	if n.shape == nil || !n.shape.ready || n.shape.cordoned {
		return
	}
	key := m.dims.tierOf(n.shape, n.free)
	at, found := slices.BinarySearchFunc(m.tiers, key, func(t *tier, key tierKey) int { return t.compare(key) })
	if !found {
		m.tiers = slices.Insert(m.tiers, at, &tier{tierKey: key})
	}
	n.tier = m.tiers[at]
	at, _ = slices.BinarySearchFunc(n.tier.nodes, n, byRoom)
	n.tier.nodes = slices.Insert(n.tier.nodes, at, n)
	m.free, m.spare = m.free+key.free, m.spare+max(n.shape.devices-n.busy, 0)
}

// unfile must come before any change to what file reads.
func (m *member) unfile(n *node) {
	t := n.tier
	if t == nil {
		return
	}
	at, _ := slices.BinarySearchFunc(t.nodes, n, byRoom)
	// The usual few tiers are kept while empty, so that a busy member allocates none.
	if t.nodes = slices.Delete(t.nodes, at, at+1); len(t.nodes) == 0 && len(m.tiers) > 16 {
		m.tiers = slices.DeleteFunc(m.tiers, func(other *tier) bool { return other == t })
	}
	n.tier, m.free, m.spare = nil, m.free-t.free, m.spare-max(n.shape.devices-n.busy, 0)
}

func byRoom(a, b *node) int {
	if order := cmp.Compare(a.free[dimCPU], b.free[dimCPU]); order != 0 {
		return order
	}
	return cmp.Compare(a.name, b.name)
}

// slots is the most pods with some devices each that the member could have room for.
func (m *member) slots(devices int64) int64 {
	var slots int64
	for _, t := range m.tiers {
		if t.free >= devices {
			slots += t.free / devices * int64(len(t.nodes))
		}
	}
	return slots
}

// nodeName stands for a node's name where a label's key is wanted.
const nodeName = "(name)"

func (n *node) label(key string) (string, bool) {
	switch {
	case key == nodeName:
		return n.name, true
	case key == corev1.LabelHostname:
		return n.hostname, n.hostname != ""
	case n.shape == nil:
		return "", false
	}
	value, has := n.shape.sample.Labels[key]
	return value, has
}

func (n *node) has(selector map[string]string) bool {
	for key, wanted := range selector {
		if value, has := n.label(key); !has || value != wanted {
			return false
		}
	}
	return true
}

// object is the node as the affinity helpers want it.
func (n *node) object() *corev1.Node {
	own := labels.Merge(n.shape.sample.Labels, nil)
	if n.hostname != "" {
		own[corev1.LabelHostname] = n.hostname
	}
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: own}}
}
