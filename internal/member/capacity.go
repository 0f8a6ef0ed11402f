package member

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/workload"
)

func usable(node *corev1.Node) bool { return node != nil && IsReady(node) && !node.Spec.Unschedulable }

// capacity is a running total of a member's nodes, so that a change costs the same however many there are.
type capacity struct {
	mu    sync.Mutex
	nodes sealiftv1alpha1.NodeSummary
	total corev1.ResourceList
	// offeredBy counts the nodes behind each sum, which goes with the last of them.
	offeredBy map[corev1.ResourceName]int32
	counted   map[string]*corev1.Node
}

func newCapacity() *capacity {
	return &capacity{total: corev1.ResourceList{}, offeredBy: map[corev1.ResourceName]int32{}, counted: map[string]*corev1.Node{}}
}

func (c *capacity) see(node *corev1.Node, gone bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.counted[node.Name]; old != nil {
		c.count(old, -1, (*resource.Quantity).Sub)
		delete(c.counted, node.Name)
	}
	if !gone {
		c.count(node, 1, (*resource.Quantity).Add)
		c.counted[node.Name] = node
	}
}

func (c *capacity) count(node *corev1.Node, sign int32, apply func(*resource.Quantity, resource.Quantity)) {
	if c.nodes.TotalNum += sign; !usable(node) {
		return
	}
	c.nodes.ReadyNum += sign
	for name, quantity := range node.Status.Allocatable {
		sum := c.total[name]
		apply(&sum, quantity)
		if c.total[name], c.offeredBy[name] = sum, c.offeredBy[name]+sign; c.offeredBy[name] == 0 {
			delete(c.total, name)
		}
	}
}

// Capacity counts the member's nodes, and adds up what the ready, uncordoned ones offer.
func (l *Link) Capacity() (sealiftv1alpha1.NodeSummary, corev1.ResourceList) {
	l.capacity.mu.Lock()
	defer l.capacity.mu.Unlock()
	return l.capacity.nodes, l.capacity.total.DeepCopy()
}

// Requested adds up what everyone's pods take from those same nodes.
func (l *Link) Requested() corev1.ResourceList {
	total := corev1.ResourceList{}
	for _, pod := range Typed[*corev1.Pod](l.Pods.GetStore().List()) {
		if !workload.Ended(pod) && usable(l.Node(pod.Spec.NodeName)) {
			add(total, workload.PodRequest(pod))
		}
	}
	return total
}

func add(total, more corev1.ResourceList) {
	for name, quantity := range more {
		sum := total[name]
		sum.Add(quantity)
		total[name] = sum
	}
}
