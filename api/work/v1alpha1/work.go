package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Work lists the objects that must be on one member. It lives in that member's
// namespace on the hub, karmada-es-MEMBER. Deleting it deletes them.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wk,categories=karmada-io
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Workload-Kind",type=string,JSONPath=`.spec.workload.manifests[-1:].kind`
// +kubebuilder:printcolumn:name="Applied",type=string,JSONPath=`.status.conditions[?(@.type=="Applied")].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Work struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to put on the member.
	Spec WorkSpec `json:"spec"`
	// What is seen there.
	// +optional
	Status WorkStatus `json:"status,omitzero"`
}

// WorkList is a page of Works.
//
// +kubebuilder:object:root=true
type WorkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Work `json:"items"`
}

// WorkSpec says what to put on a member.
type WorkSpec struct {
	// The objects.
	// +optional
	Workload WorkloadTemplate `json:"workload,omitzero"`
	// While true, nothing is created or updated. Deletes go on.
	// +optional
	SuspendDispatching *bool `json:"suspendDispatching,omitempty"`
	// Leaves the objects on the member when the Work goes.
	// +optional
	PreserveResourcesOnDeletion *bool `json:"preserveResourcesOnDeletion,omitempty"`
}

// WorkloadTemplate holds a Work's objects.
type WorkloadTemplate struct {
	// Whole manifests, in the order that they are created.
	// +optional
	Manifests []Manifest `json:"manifests,omitempty"`
}

// Manifest is one whole object.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Manifest struct {
	runtime.RawExtension `json:",inline"`
}

// WorkStatus is what is seen on the member.
type WorkStatus struct {
	// Applied: every object was created. Dispatching: delivery is not paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// One entry for each manifest that delivery has reached.
	// +optional
	ManifestStatuses []ManifestStatus `json:"manifestStatuses,omitempty"`
}

// ManifestStatus is what is seen of one object.
type ManifestStatus struct {
	// Which object.
	Identifier ResourceIdentifier `json:"identifier"`
	// Its state. For a gang's object: its UID, how it ended, and how far its pods have come.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Status *runtime.RawExtension `json:"status,omitempty"`
	// Whether it works.
	// +optional
	Health ResourceHealth `json:"health,omitempty"`
}

// ResourceIdentifier names a manifest and its object.
type ResourceIdentifier struct {
	// The manifest's index in spec.workload.manifests.
	Ordinal int `json:"ordinal"`
	// The object's API group; empty for the core group.
	// +optional
	Group string `json:"group,omitempty"`
	// Its API version.
	Version string `json:"version"`
	// Its kind.
	Kind string `json:"kind"`
	// The kind's plural name in the member's API.
	Resource string `json:"resource"`
	// Its namespace; empty for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Its name.
	Name string `json:"name"`
}

// ResourceHealth says whether an object works.
//
// +kubebuilder:validation:Enum=Healthy;Unhealthy;Unknown
type ResourceHealth string

// The states of health.
const (
	ResourceHealthy   ResourceHealth = "Healthy"
	ResourceUnhealthy ResourceHealth = "Unhealthy"
	ResourceUnknown   ResourceHealth = "Unknown"
)

// A Work's condition types.
const (
	WorkApplied     = "Applied"
	WorkDispatching = "Dispatching"
)

// Reasons of a Work's conditions.
const (
	ReasonAppliedSuccessful  = "AppliedSuccessful"
	ReasonAppliedFailed      = "AppliedFailed"
	ReasonDispatching        = "Dispatching"
	ReasonSuspendDispatching = "SuspendDispatching"
)

const (
	// ExecutionSpacePrefix and a member's name make the hub namespace that holds its Works.
	ExecutionSpacePrefix = "karmada-es-"
	// ExecutionFinalizer keeps a Work until its objects and their pods are gone.
	ExecutionFinalizer = "karmada.io/execution-controller"
)
