package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Placement says which members may take an object, and how its replicas are shared among them.
type Placement struct {
	// The members that may be used. Absent means all. Not with clusterAffinities.
	// +optional
	ClusterAffinity *ClusterAffinity `json:"clusterAffinity,omitempty"`
	// Groups of members, tried in order until one can take the object.
	// +optional
	ClusterAffinities []ClusterAffinityTerm `json:"clusterAffinities,omitempty"`
	// The member taints that the object accepts.
	// +optional
	ClusterTolerations []corev1.Toleration `json:"clusterTolerations,omitempty"`
	// Bounds on how many members, regions, zones or providers are used.
	// +optional
	SpreadConstraints []SpreadConstraint `json:"spreadConstraints,omitempty"`
	// How replicas are shared. Absent means that each member gets all of them.
	// +optional
	ReplicaScheduling *ReplicaSchedulingStrategy `json:"replicaScheduling,omitempty"`
	// Stored only: workloads are not kept together or apart.
	// +optional
	WorkloadAffinity *WorkloadAffinity `json:"workloadAffinity,omitempty"`
}

// ClusterAffinity selects the members that satisfy all of its parts. An empty one selects every member.
type ClusterAffinity struct {
	// A selector on the member's labels.
	// +optional
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
	// A selector on the member's provider, region and zone.
	// +optional
	FieldSelector *FieldSelector `json:"fieldSelector,omitempty"`
	// The member must be one of these.
	// +optional
	ClusterNames []string `json:"clusterNames,omitempty"`
	// The member must be none of these.
	// +optional
	ExcludeClusters []string `json:"exclude,omitempty"`
}

// FieldSelector selects members by where they are.
type FieldSelector struct {
	// Requirements on the keys provider, region and zone, with In or NotIn.
	// +optional
	MatchExpressions []corev1.NodeSelectorRequirement `json:"matchExpressions,omitempty"`
}

// ClusterAffinityTerm is one choice in an ordered list of groups of members.
type ClusterAffinityTerm struct {
	// The term's name, unique in its list. The binding's status records the one in use.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	AffinityName string `json:"affinityName"`

	ClusterAffinity `json:",inline"`

	// Further groups that take, in order, the replicas that this one has no room for.
	// +optional
	OverflowAffinities []OverflowClusterAffinity `json:"overflowAffinities,omitempty"`
}

// OverflowClusterAffinity is a group of members that takes what earlier groups cannot.
type OverflowClusterAffinity struct {
	// The group's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	AffinityName string `json:"affinityName"`

	ClusterAffinity `json:",inline"`
}

// SpreadFieldValue is a property by which members are grouped.
//
// +kubebuilder:validation:Enum=cluster;region;zone;provider
type SpreadFieldValue string

// The properties that members can be grouped by.
const (
	SpreadByFieldCluster  SpreadFieldValue = "cluster"
	SpreadByFieldRegion   SpreadFieldValue = "region"
	SpreadByFieldZone     SpreadFieldValue = "zone"
	SpreadByFieldProvider SpreadFieldValue = "provider"
)

// SpreadConstraint bounds the number of groups of members that an object uses.
type SpreadConstraint struct {
	// The property that forms the groups. With neither this nor spreadByLabel, each member is a group.
	// +optional
	SpreadByField SpreadFieldValue `json:"spreadByField,omitempty"`
	// Stored only: members are not grouped by a label.
	// +optional
	SpreadByLabel string `json:"spreadByLabel,omitempty"`
	// The most groups to use; 0 is no bound.
	// +optional
	MaxGroups int `json:"maxGroups,omitempty"`
	// The fewest groups to use; 0 means 1.
	// +optional
	MinGroups int `json:"minGroups,omitempty"`
}

// ReplicaSchedulingType says whether replicas are copied or shared out.
//
// +kubebuilder:validation:Enum=Duplicated;Divided
type ReplicaSchedulingType string

// ReplicaDivisionPreference says how replicas are shared out.
//
// +kubebuilder:validation:Enum=Aggregated;Weighted
type ReplicaDivisionPreference string

// DynamicWeightFactor is a measure of a member that serves as its weight.
//
// +kubebuilder:validation:Enum=AvailableReplicas
type DynamicWeightFactor string

// The ways to share replicas among members.
const (
	ReplicaSchedulingTypeDuplicated     ReplicaSchedulingType     = "Duplicated"
	ReplicaSchedulingTypeDivided        ReplicaSchedulingType     = "Divided"
	ReplicaDivisionPreferenceAggregated ReplicaDivisionPreference = "Aggregated"
	ReplicaDivisionPreferenceWeighted   ReplicaDivisionPreference = "Weighted"
	DynamicWeightByAvailableReplicas    DynamicWeightFactor       = "AvailableReplicas"
)

// ReplicaSchedulingStrategy says how many replicas each chosen member gets.
type ReplicaSchedulingStrategy struct {
	// Duplicated gives each member the full count; Divided shares it out.
	// +optional
	// +kubebuilder:default=Divided
	ReplicaSchedulingType ReplicaSchedulingType `json:"replicaSchedulingType,omitempty"`
	// For Divided: Aggregated uses as few members as will do; Weighted follows weightPreference.
	// +optional
	ReplicaDivisionPreference ReplicaDivisionPreference `json:"replicaDivisionPreference,omitempty"`
	// The members' weights. Absent means equal ones.
	// +optional
	WeightPreference *ClusterPreferences `json:"weightPreference,omitempty"`
}

// ClusterPreferences gives members their weights.
type ClusterPreferences struct {
	// Fixed weights. A member that several entries select takes the highest.
	// +optional
	StaticWeightList []StaticClusterWeight `json:"staticWeightList,omitempty"`
	// Weighs members by how many more replicas they can hold. It wins over staticWeightList.
	// +optional
	DynamicWeight DynamicWeightFactor `json:"dynamicWeight,omitempty"`
}

// StaticClusterWeight is a fixed weight for some members.
type StaticClusterWeight struct {
	// The members that get this weight.
	TargetCluster ClusterAffinity `json:"targetCluster"`
	// The weight of each of them.
	// +kubebuilder:validation:Minimum=1
	Weight int64 `json:"weight"`
}

// WorkloadAffinity relates a workload's members to those of other workloads.
type WorkloadAffinity struct {
	// Workloads of one group go to the same members.
	// +optional
	Affinity *WorkloadAffinityTerm `json:"affinity,omitempty"`
	// Workloads of one group go to different members.
	// +optional
	AntiAffinity *WorkloadAffinityTerm `json:"antiAffinity,omitempty"`
}

// WorkloadAffinityTerm forms groups of workloads.
type WorkloadAffinityTerm struct {
	// Workloads with the same value of this label are one group.
	GroupByLabelKey string `json:"groupByLabelKey"`
}

// ConflictResolution says what to do about an object of the same name on a member.
//
// +kubebuilder:validation:Enum=Abort;Overwrite
type ConflictResolution string

// The answers to a conflict.
const (
	ConflictAbort     ConflictResolution = "Abort"
	ConflictOverwrite ConflictResolution = "Overwrite"
)

// Suspension pauses creates and updates on members. Deletes go on.
type Suspension struct {
	// Pauses them on every member.
	// +optional
	Dispatching *bool `json:"dispatching,omitempty"`
	// Pauses them on some members. Not with dispatching.
	// +optional
	DispatchingOnClusters *SuspendClusters `json:"dispatchingOnClusters,omitempty"`
}

// SuspendClusters lists the members that a pause covers.
type SuspendClusters struct {
	// The members' names.
	// +optional
	ClusterNames []string `json:"clusterNames,omitempty"`
}
