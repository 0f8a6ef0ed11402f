package usage

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/workload"
)

// Node is what the price of a node follows from.
type Node struct {
	Labels      map[string]string
	Allocatable corev1.ResourceList
}

// Hourly prices a placed gang. Each pod pays for the largest part that it takes of any of its node's resources.
// It is empty if some node has no price.
func Hourly(catalog limits.Catalog, member *sealiftv1alpha1.MemberCluster, podSets []workv1alpha2.Component, plan sealiftv1alpha1.Plan, nodeOf func(sealiftv1alpha1.NodeShare) Node) string {
	var total float64
	for i, set := range podSets {
		for _, share := range plan[i] {
			node := nodeOf(share)
			price := catalog.Hourly(member.Spec.Provider, cmp.Or(node.Labels[corev1.LabelTopologyRegion], member.Spec.Region), node.Labels[corev1.LabelInstanceTypeStable])
			if price == 0 {
				return ""
			}
			var part float64
			for name, amount := range set.ReplicaRequirements.ResourceRequest {
				if has := node.Allocatable[name]; !has.IsZero() {
					part = max(part, amount.AsApproximateFloat64()/has.AsApproximateFloat64())
				}
			}
			total += float64(price) * min(part*float64(share.Pods), float64(share.Pods))
		}
	}
	return limits.Money(math.Round(total)).Decimal()
}

// Rate is what a gang uses in an hour, at the price that Hourly gave.
func Rate(podSets []workv1alpha2.Component, hourlyUSD string) Amount {
	cost, priced := limits.ParseMoney(hourlyUSD)
	rate := Amount{Cost: cost, Unpriced: !priced}
	for _, set := range podSets {
		for name, amount := range ptr.Deref(set.ReplicaRequirements, workv1alpha2.ComponentReplicaRequirements{}).ResourceRequest {
			if all := float64(set.Replicas) * amount.AsApproximateFloat64(); name == corev1.ResourceCPU {
				rate.CPUHours += all
			} else if workload.IsGPU(name) {
				rate.GPUHours += all
			}
		}
	}
	return rate
}
