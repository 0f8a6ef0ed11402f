package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Report is the status of a gang's entry in a binding's aggregatedStatus.
type Report struct {
	// Attempt is the run that the report is about.
	Attempt int32 `json:"attempt"`
	// Objects are in the order of the Work's manifests.
	Objects []ObjectReport `json:"objects,omitempty"`
}

// First returns the fault of one sort that was seen first, among all the objects.
func (r Report) First(sort func(*ObjectReport) *Fault) *Fault {
	var first *Fault
	for i := range r.Objects {
		if fault := sort(&r.Objects[i]); fault != nil && (first == nil || fault.Seen.Before(&first.Seen)) {
			first = fault
		}
	}
	return first
}

// ObjectReport is the status of one manifest in a gang's Work. It holds stages
// and first causes, never counts, so it changes a few times in an attempt
// however many pods there are.
type ObjectReport struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// UID is set once the object has been created. It is never created again.
	UID   types.UID   `json:"uid,omitempty"`
	State ObjectState `json:"state"`
	// Message explains a state that is not Active.
	Message string `json:"message,omitempty"`
	// Succeeded is when the hub first saw it in that state. The report may be stored some seconds later.
	Succeeded *metav1.Time `json:"succeeded,omitempty"`

	// Stage is how far the slowest of its pods has come; empty if it makes none.
	Stage Stage `json:"stage,omitempty"`
	// Live says that some pod of it has not ended.
	Live bool `json:"live,omitempty"`
	// FailedPods says that some pod of it is in phase Failed.
	FailedPods bool `json:"failedPods,omitempty"`
	// ExitCodes are the distinct non-zero codes of the containers in those pods.
	ExitCodes []int32 `json:"exitCodes,omitempty"`

	// Failure is the first container or pod to fail. It is kept once the pod is gone.
	Failure *Fault `json:"failure,omitempty"`
	// Disruption is the first pod to be preempted, evicted or lost with its node. It is kept too.
	Disruption *Fault `json:"disruption,omitempty"`
	// Refusal is the member's reason for not scheduling the gang, while that lasts.
	Refusal *Fault `json:"refusal,omitempty"`
	// Trouble is what keeps a pod from being created or from running, while that lasts.
	Trouble *Fault `json:"trouble,omitempty"`
	// Silent names a node of the attempt that has not been heard from since something failed.
	Silent string `json:"silent,omitempty"`
	// Slow names the node of a bound pod that is not ready yet.
	Slow string `json:"slow,omitempty"`

	// Group is set for the gang's PodGroup.
	Group *GroupReport `json:"group,omitempty"`
}

// GroupReport is the status of a gang's PodGroup.
type GroupReport struct {
	Conditions            []metav1.Condition `json:"conditions,omitempty"`
	ResourceClaimStatuses []GroupClaim       `json:"resourceClaimStatuses,omitempty"`
}

// GroupClaim is a claim that the pods of a gang share.
type GroupClaim struct {
	// Name is the claim's name in the PodGroup's spec.
	Name string `json:"name"`
	// ResourceClaimName is the ResourceClaim that was made for it on the member.
	ResourceClaimName string `json:"resourceClaimName,omitempty"`
}

// ObjectState is the state of one object on a member.
type ObjectState string

// The states.
const (
	// ObjectPending has not been created yet; delivery will try again.
	ObjectPending ObjectState = "Pending"
	// ObjectRejected can never be created as it is.
	ObjectRejected ObjectState = "Rejected"
	// ObjectActive exists and has not ended.
	ObjectActive ObjectState = "Active"
	// ObjectSucceeded and ObjectFailed have ended, and stay so.
	ObjectSucceeded ObjectState = "Succeeded"
	ObjectFailed    ObjectState = "Failed"
	// ObjectMissing was created, and deleted before it ended.
	ObjectMissing ObjectState = "Missing"
)

// Stage is how far an object's pods have come.
type Stage string

// The stages, in order.
const (
	// StageCreating lacks pods that should exist by now.
	StageCreating Stage = "Creating"
	// StageScheduling has pods with no node.
	StageScheduling Stage = "Scheduling"
	// StageUnready has pods that run, or have tried to, and are not ready.
	StageUnready Stage = "Unready"
	// StagePulling has bound pods that are pulling images or mounting volumes without error.
	StagePulling Stage = "Pulling"
	// StagePartial has only ready pods, and will make more in its own time.
	StagePartial Stage = "Partial"
	// StageReady has all its pods ready or succeeded.
	StageReady Stage = "Ready"
)
