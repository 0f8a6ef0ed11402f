package v1alpha2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
)

// ResourceBinding holds what an object on the hub needs from a member, the
// members that the scheduler chose for it, and their reports.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=rb,categories=karmada-io
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Scheduled",type=string,JSONPath=`.status.conditions[?(@.type=="Scheduled")].status`
// +kubebuilder:printcolumn:name="FullyApplied",type=string,JSONPath=`.status.conditions[?(@.type=="FullyApplied")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Member",type=string,priority=1,JSONPath=`.spec.clusters[*].name`
type ResourceBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The demand, and the scheduler's answer to it.
	Spec ResourceBindingSpec `json:"spec"`
	// What the scheduler and the members report.
	// +optional
	Status ResourceBindingStatus `json:"status,omitzero"`
}

// ResourceBindingList is a page of ResourceBindings.
//
// +kubebuilder:object:root=true
type ResourceBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ResourceBinding `json:"items"`
}

// ResourceBindingSpec is an object's demand and its placement.
type ResourceBindingSpec struct {
	// The object on the hub that this binding places.
	Resource ObjectReference `json:"resource"`
	// Whether the objects that its pods name travel with it.
	// +optional
	PropagateDeps bool `json:"propagateDeps,omitempty"`
	// What one replica needs, for an object with one pod shape.
	// +optional
	ReplicaRequirements *ReplicaRequirements `json:"replicaRequirements,omitempty"`
	// How many pods the object runs in all.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// The pod sets of a gang. They are never divided among members.
	// +optional
	Components []Component `json:"components,omitempty"`
	// The members that the scheduler chose.
	// +optional
	Clusters []TargetCluster `json:"clusters,omitempty"`
	// The rules that the scheduler chooses members by.
	// +optional
	Placement *policyv1alpha1.Placement `json:"placement,omitempty"`
	// Members that the object is leaving, whose copies are kept for now.
	// +optional
	GracefulEvictionTasks []GracefulEvictionTask `json:"gracefulEvictionTasks,omitempty"`
	// The bindings that depend on this object. It goes wherever they go.
	// +optional
	RequiredBy []BindingSnapshot `json:"requiredBy,omitempty"`
	// The scheduler that places this binding. Empty means default-scheduler.
	// +optional
	SchedulerName string `json:"schedulerName,omitempty"`
	// How the object moves off a member that fails it.
	// +optional
	Failover *policyv1alpha1.FailoverBehavior `json:"failover,omitempty"`
	// What to do when a member already has an object of this name.
	// +optional
	// +kubebuilder:default=Abort
	ConflictResolution policyv1alpha1.ConflictResolution `json:"conflictResolution,omitempty"`
	// A time later than status.lastScheduledTime asks for a fresh placement.
	// +optional
	RescheduleTriggeredAt *metav1.Time `json:"rescheduleTriggeredAt,omitempty"`
	// Pauses scheduling or delivery.
	// +optional
	Suspension *Suspension `json:"suspension,omitempty"`
	// Leaves the members' copies in place when the binding goes.
	// +optional
	PreserveResourcesOnDeletion *bool `json:"preserveResourcesOnDeletion,omitempty"`
	// The binding's rank among those that wait.
	// +optional
	SchedulePriority *SchedulePriority `json:"schedulePriority,omitempty"`
	// Stored only, as placement.workloadAffinity is.
	// +optional
	WorkloadAffinityGroups *WorkloadAffinityGroups `json:"workloadAffinityGroups,omitempty"`
}

// ObjectReference names an object on the hub.
type ObjectReference struct {
	// Its group and version.
	APIVersion string `json:"apiVersion"`
	// Its kind.
	Kind string `json:"kind"`
	// Its namespace; empty for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Its name.
	Name string `json:"name"`
	// Its UID, which tells it from an earlier object of the same name.
	// +optional
	UID types.UID `json:"uid,omitempty"`
	// The version of it that the binding was made from.
	// +optional
	ResourceVersion string `json:"resourceVersion,omitempty"`
}

// ReplicaRequirements is what one pod needs.
type ReplicaRequirements struct {
	// Which nodes the pod may use.
	// +optional
	NodeClaim *NodeClaim `json:"nodeClaim,omitempty"`
	// The pod's effective request.
	// +optional
	ResourceRequest corev1.ResourceList `json:"resourceRequest,omitempty"`
	// The pod's namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// The pod's priority class.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// Component is one pod set of a gang.
type Component struct {
	// A name that is unique in the binding.
	// +kubebuilder:validation:MaxLength=32
	Name string `json:"name"`
	// How many of these pods run at once.
	Replicas int32 `json:"replicas"`
	// What each of them needs.
	// +optional
	ReplicaRequirements *ComponentReplicaRequirements `json:"replicaRequirements,omitempty"`
}

// ComponentReplicaRequirements is what one pod of a pod set needs.
type ComponentReplicaRequirements struct {
	// Which nodes the pod may use.
	// +optional
	NodeClaim *NodeClaim `json:"nodeClaim,omitempty"`
	// The pod's effective request.
	// +optional
	ResourceRequest corev1.ResourceList `json:"resourceRequest,omitempty"`
	// The pod's priority class.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// NodeClaim is a pod's hard rules about nodes.
type NodeClaim struct {
	// The pod's required node affinity.
	// +optional
	HardNodeAffinity *corev1.NodeSelector `json:"hardNodeAffinity,omitempty"`
	// Labels that the node must have.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Node taints that the pod accepts.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// TargetCluster is a chosen member and its share.
type TargetCluster struct {
	// The MemberCluster's name.
	Name string `json:"name"`
	// How many pods it runs.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// Its share of each pod set.
	// +optional
	Components []TargetComponent `json:"components,omitempty"`
}

// TargetComponent is a member's share of one pod set.
type TargetComponent struct {
	// The name of an entry in spec.components.
	Name string `json:"name"`
	// How many of its pods the member runs.
	Replicas int32 `json:"replicas"`
}

// GracefulEvictionTask keeps an old copy on a member while the object moves.
type GracefulEvictionTask struct {
	// The member that the object is leaving.
	FromCluster string `json:"fromCluster"`
	// When the old copy is deleted.
	// +optional
	PurgeMode policyv1alpha1.PurgeMode `json:"purgeMode,omitempty"`
	// How many replicas that member had.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// Why it is leaving, as one CamelCase word.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`
	Reason string `json:"reason"`
	// Why it is leaving, for people.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
	// The controller that asked for the move.
	Producer string `json:"producer"`
	// The longest that the old copy is kept. Absent means 600.
	// +optional
	GracePeriodSeconds *int32 `json:"gracePeriodSeconds,omitempty"`
	// True keeps the old copy for ever; false drops it now.
	// +optional
	SuppressDeletion *bool `json:"suppressDeletion,omitempty"`
	// Labels for the new copy, taken from the old one's status.
	// +optional
	PreservedLabelState map[string]string `json:"preservedLabelState,omitempty"`
	// When the grace period began.
	// +optional
	CreationTimestamp *metav1.Time `json:"creationTimestamp,omitempty"`
	// The members that the object had before the move.
	// +optional
	ClustersBeforeFailover []string `json:"clustersBeforeFailover,omitempty"`
}

// BindingSnapshot records where a dependent binding is placed.
type BindingSnapshot struct {
	// The binding's namespace; empty for a cluster-scoped one.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// The binding's name.
	Name string `json:"name"`
	// Its members.
	// +optional
	Clusters []TargetCluster `json:"clusters,omitempty"`
}

// Suspension pauses parts of a binding's way.
type Suspension struct {
	policyv1alpha1.Suspension `json:",inline"`

	// While true, the scheduler does not place the binding.
	// +optional
	Scheduling *bool `json:"scheduling,omitempty"`
}

// SchedulePriority ranks waiting bindings.
type SchedulePriority struct {
	// Higher goes first.
	// +optional
	// +kubebuilder:default=0
	Priority int32 `json:"priority,omitempty"`
}

// WorkloadAffinityGroups names the groups that a workload belongs to.
type WorkloadAffinityGroups struct {
	// The group that it shares members with.
	// +optional
	AffinityGroup string `json:"affinityGroup,omitempty"`
	// The group that it keeps away from.
	// +optional
	AntiAffinityGroup string `json:"antiAffinityGroup,omitempty"`
}

// ResourceBindingStatus is the scheduler's verdict and the members' reports.
type ResourceBindingStatus struct {
	// The generation of the spec that the scheduler last placed.
	// +optional
	SchedulerObservedGeneration int64 `json:"schedulerObservedGeneration,omitempty"`
	// The term of placement.clusterAffinities that is in use.
	// +optional
	SchedulerObservedAffinityName string `json:"schedulerObservingAffinityName,omitempty"`
	// When the binding was last placed.
	// +optional
	LastScheduledTime *metav1.Time `json:"lastScheduledTime,omitempty"`
	// Scheduled: members were chosen. FullyApplied: each of them has its objects.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// One report for each member, by name.
	// +optional
	AggregatedStatus []AggregatedStatusItem `json:"aggregatedStatus,omitempty"`
}

// AggregatedStatusItem is one member's report.
type AggregatedStatusItem struct {
	// The MemberCluster's name.
	ClusterName string `json:"clusterName"`
	// What is seen on the member. For a gang: its attempt, and the state of each manifest and its pods.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Status *runtime.RawExtension `json:"status,omitempty"`
	// Whether all objects were created there.
	// +optional
	Applied bool `json:"applied,omitempty"`
	// Why they were not.
	// +optional
	AppliedMessage string `json:"appliedMessage,omitempty"`
	// Whether they work.
	// +optional
	Health ResourceHealth `json:"health,omitempty"`
}

// ResourceHealth says whether a member's copy works.
//
// +kubebuilder:validation:Enum=Healthy;Unhealthy;Unknown
type ResourceHealth string

// The states of health.
const (
	ResourceHealthy   ResourceHealth = "Healthy"
	ResourceUnhealthy ResourceHealth = "Unhealthy"
	ResourceUnknown   ResourceHealth = "Unknown"
)
