package policy

import policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"

// Strategy is a way to give members their replicas.
type Strategy string

// The strategies.
const (
	Duplicated    Strategy = "Duplicated"
	StaticWeight  Strategy = "StaticWeight"
	DynamicWeight Strategy = "DynamicWeight"
	Aggregated    Strategy = "Aggregated"
)

// StrategyOf reads a placement, which may be nil.
func StrategyOf(placement *policyv1alpha1.Placement) Strategy {
	if placement == nil || placement.ReplicaScheduling == nil {
		return Duplicated
	}
	switch s := placement.ReplicaScheduling; {
	case s.ReplicaSchedulingType == policyv1alpha1.ReplicaSchedulingTypeDuplicated:
		return Duplicated
	case s.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceAggregated:
		return Aggregated
	case s.WeightPreference != nil && s.WeightPreference.DynamicWeight != "":
		return DynamicWeight
	}
	return StaticWeight
}

// CountsRoom reports whether the strategy goes by what members have free.
func (s Strategy) CountsRoom() bool { return s == DynamicWeight || s == Aggregated }
