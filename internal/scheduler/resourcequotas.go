package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"sealift.dev/sealift/internal/workload"
)

// quotaUsage is one pod under each name that a ResourceQuota has for it.
func quotaUsage(requests, limits corev1.ResourceList) corev1.ResourceList {
	one := resource.MustParse("1")
	usage := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	for name, quantity := range requests {
		usage[name], usage[corev1.DefaultResourceRequestsPrefix+name] = quantity, quantity
	}
	for name, quantity := range limits {
		usage["limits."+name] = quantity
	}
	return usage
}

func addTimes(total, each corev1.ResourceList, times int32) {
	for name, quantity := range each {
		quantity = quantity.DeepCopy()
		quantity.Mul(int64(times))
		quantity.Add(total[name])
		total[name] = quantity
	}
}

// overQuota says which of the namespace's ResourceQuotas on the member the gang would exceed, and whether it always would.
// A quota with scopes is left to the member.
func (s *Scheduler) overQuota(d *demand, l *layout, m *member) (problem string, never bool) {
	if m.Policies == nil {
		return "", false
	}
	quotas := m.Policies.ResourceQuotas(d.namespace)
	if len(quotas) == 0 {
		return "", false
	}
	needed, coming := corev1.ResourceList{}, corev1.ResourceList{}
	for _, set := range l.sets[:len(d.sets)] {
		addTimes(needed, quotaUsage(s.dims.list(set.request), workload.TemplateLimits(set.outline)), set.count)
	}
	for _, t := range m.tenants {
		for _, set := range t.sets {
			if t.namespace == d.namespace && set.unbound() > 0 {
				addTimes(coming, set.usage(s.dims), set.unbound())
			}
		}
	}
	for _, quota := range quotas {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
			hard, need := quota.Spec.Hard[name], needed[name]
			free := hard.DeepCopy()
			free.Sub(quota.Status.Used[name])
			free.Sub(coming[name])
			base := corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(name), "requests."), "limits."))
			switch _, given := needed[name]; {
			case !given && (base == corev1.ResourceCPU || base == corev1.ResourceMemory):
				return fmt.Sprintf("has a ResourceQuota %s, for which every container must give %s", quota.Name, name), true
			case need.Cmp(hard) > 0:
				return fmt.Sprintf("has a ResourceQuota %s of %s %s, and the gang needs %s", quota.Name, &hard, name, &need), true
			case given && need.Cmp(free) > 0:
				// A pod that exists and is not bound yet is counted twice.
				m.awaitsBinds = true
				problem = fmt.Sprintf("its ResourceQuota %s has %s of %s %s left, and the gang needs %s", quota.Name, &free, &hard, name, &need)
			}
		}
	}
	return problem, false
}

// usage is what a pod of the set counts for in a ResourceQuota.
func (set *heldSet) usage(d *dimensions) corev1.ResourceList {
	if set.outline == nil {
		return nil
	}
	return quotaUsage(d.list(set.request), workload.TemplateLimits(set.outline))
}
