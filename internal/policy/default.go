package policy

import (
	"cmp"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
)

// DefaultGracePeriodSeconds is how long an old copy is kept where nothing else is said.
const DefaultGracePeriodSeconds = 600

// Default fills in what a CRD cannot, because it depends on other fields.
func Default(p *Policy) {
	for i := range p.Spec.ResourceSelectors {
		selector := &p.Spec.ResourceSelectors[i]
		selector.Namespace = cmp.Or(selector.Namespace, p.Namespace)
	}
	for i := range p.Spec.Placement.SpreadConstraints {
		constraint := &p.Spec.Placement.SpreadConstraints[i]
		if constraint.MinGroups = cmp.Or(constraint.MinGroups, 1); constraint.SpreadByLabel == "" {
			constraint.SpreadByField = cmp.Or(constraint.SpreadByField, policyv1alpha1.SpreadByFieldCluster)
		}
	}
	if s := p.Spec.Placement.ReplicaScheduling; s != nil && s.ReplicaSchedulingType != policyv1alpha1.ReplicaSchedulingTypeDuplicated {
		s.ReplicaDivisionPreference = cmp.Or(s.ReplicaDivisionPreference, policyv1alpha1.ReplicaDivisionPreferenceWeighted)
	}
	if f := p.Spec.Failover; f != nil && f.Application != nil && f.Application.GracePeriodSeconds == nil && Purge(f.Application.PurgeMode) == policyv1alpha1.PurgeModeGracefully {
		f.Application.GracePeriodSeconds = new(int32(DefaultGracePeriodSeconds))
	}
}

// Purge gives a purge mode its present name. None means Gracefully.
func Purge(mode policyv1alpha1.PurgeMode) policyv1alpha1.PurgeMode {
	switch mode {
	case policyv1alpha1.Immediately:
		return policyv1alpha1.PurgeModeDirectly
	case policyv1alpha1.Graciously, "":
		return policyv1alpha1.PurgeModeGracefully
	}
	return mode
}
