package v1alpha1

// PurgeMode says when the old copy of a moved object is deleted. Immediately
// and Graciously are older names for Directly and Gracefully.
//
// +kubebuilder:validation:Enum=Directly;Gracefully;Never;Immediately;Graciously
type PurgeMode string

// The purge modes.
const (
	// PurgeModeDirectly deletes the old copy before the new one is made.
	PurgeModeDirectly PurgeMode = "Directly"
	// PurgeModeGracefully keeps the old copy until the new one is healthy or a grace period ends.
	PurgeModeGracefully PurgeMode = "Gracefully"
	// Never keeps the old copy until a person removes it.
	Never PurgeMode = "Never"
	// Immediately is the older name of PurgeModeDirectly.
	Immediately PurgeMode = "Immediately"
	// Graciously is the older name of PurgeModeGracefully.
	Graciously PurgeMode = "Graciously"
)

// FailoverBehavior says how an object moves off a member that fails it.
type FailoverBehavior struct {
	// Moves the object when its copy stays unhealthy.
	// +optional
	Application *ApplicationFailoverBehavior `json:"application,omitempty"`
	// Tunes the move when a member gets a NoExecute taint.
	// +optional
	Cluster *ClusterFailoverBehavior `json:"cluster,omitempty"`
}

// ApplicationFailoverBehavior moves an object whose copy is unhealthy.
type ApplicationFailoverBehavior struct {
	// When to move it.
	DecisionConditions DecisionConditions `json:"decisionConditions"`
	// When to delete the old copy.
	// +optional
	// +kubebuilder:default=Gracefully
	PurgeMode PurgeMode `json:"purgeMode,omitempty"`
	// For Gracefully, the longest that the old copy is kept. Absent means 600.
	// +optional
	GracePeriodSeconds *int32 `json:"gracePeriodSeconds,omitempty"`
	// Stored only: nothing is carried from the old copy's status to the new copy.
	// +optional
	StatePreservation *StatePreservation `json:"statePreservation,omitempty"`
}

// ClusterFailoverBehavior tunes the move off a tainted member.
type ClusterFailoverBehavior struct {
	// When to delete the old copy.
	// +optional
	// +kubebuilder:default=Gracefully
	PurgeMode PurgeMode `json:"purgeMode,omitempty"`
	// Stored only: nothing is carried from the old copy's status to the new copy.
	// +optional
	StatePreservation *StatePreservation `json:"statePreservation,omitempty"`
}

// DecisionConditions says when an unhealthy copy is given up.
type DecisionConditions struct {
	// How long a copy may stay unhealthy.
	// +optional
	// +kubebuilder:default=300
	TolerationSeconds *int32 `json:"tolerationSeconds,omitempty"`
}

// StatePreservation turns values in an old copy's status into labels on the new one.
type StatePreservation struct {
	// One rule for each value.
	Rules []StatePreservationRule `json:"rules"`
}

// StatePreservationRule carries one value over.
type StatePreservationRule struct {
	// The label that receives the value.
	AliasLabelName string `json:"aliasLabelName"`
	// Where the value is in the old copy's status.
	JSONPath string `json:"jsonPath"`
}
