package member

import (
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func TestTheRunningTotalIsTheSumOfTheNodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		link, nodes := &Link{capacity: newCapacity()}, map[string]*corev1.Node{}
		for range rapid.IntRange(1, 30).Draw(t, "changes") {
			node := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: rapid.Bool().Draw(t, "cordoned")}}
			node.Name = rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name")
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
			node.Status.Allocatable = corev1.ResourceList{
				rapid.SampledFrom([]corev1.ResourceName{"cpu", "memory"}).Draw(t, "resource"): resource.MustParse(rapid.SampledFrom([]string{"0", "1500m", "8", "1.5Gi"}).Draw(t, "amount")),
			}
			gone := rapid.Bool().Draw(t, "gone")
			if nodes[node.Name] = node; gone {
				delete(nodes, node.Name)
			}
			link.capacity.see(node, gone)
		}
		var counts sealiftv1alpha1.NodeSummary
		sum := corev1.ResourceList{}
		for node := range maps.Values(nodes) {
			if counts.TotalNum++; usable(node) {
				counts.ReadyNum++
				add(sum, node.Status.Allocatable)
			}
		}
		if got, total := link.Capacity(); got != counts || !equality.Semantic.DeepEqual(total, sum) {
			t.Fatalf("got %v and %v; want %v and %v", got, total, counts, sum)
		}
	})
}
