package plainjob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/lifecycle"
)

// Run is all that an object's status follows from.
type Run struct {
	Now     time.Time
	Wrapper *workloadv1beta2.AppWrapper
	// Copy is the latest attempt's on its member, as it was last seen; nil if none was.
	Copy *unstructured.Unstructured
}

// outcome is empty while the job may still run. It is what the member's copy gave as its cause, if that is known.
func (r Run) outcome() (succeeded bool, reason, message string) {
	switch unhealthy := meta.FindStatusCondition(r.Wrapper.Status.Conditions, string(workloadv1beta2.Unhealthy)); {
	case lifecycle.HasSucceeded(r.Wrapper):
		return true, batchv1.JobReasonCompletionsReached, lifecycle.Situation(r.Wrapper)
	case r.Wrapper.Status.Phase == workloadv1beta2.AppWrapperFailed && unhealthy != nil:
		for _, own := range statusOf[setStatus](r.Copy).Conditions {
			if own.Status == metav1.ConditionTrue && strings.HasPrefix(own.Type, "Fail") {
				return false, own.Reason, unhealthy.Message
			}
		}
		return false, unhealthy.Reason, unhealthy.Message
	case r.Wrapper.DeletionTimestamp != nil:
		return false, "Deleted", "its AppWrapper was deleted before it ended"
	}
	return false, "", ""
}

func (r Run) running() bool {
	return r.Wrapper.Status.Phase == workloadv1beta2.AppWrapperResuming || r.Wrapper.Status.Phase == workloadv1beta2.AppWrapperRunning
}

// setStatus is a JobSet's. A Job's conditions can be read as it too.
type setStatus struct {
	Conditions    []metav1.Condition `json:"conditions,omitempty"`
	Restarts      int32              `json:"restarts"`
	TerminalState string             `json:"terminalState,omitempty"`
	Jobs          []struct {
		Name      string `json:"name"`
		Ready     int32  `json:"ready"`
		Succeeded int32  `json:"succeeded"`
		Failed    int32  `json:"failed"`
		Active    int32  `json:"active"`
		Suspended int32  `json:"suspended"`
	} `json:"replicatedJobsStatus,omitempty"`
}

func statusOf[T any](object *unstructured.Unstructured) (status T) {
	if object != nil {
		fields, _ := object.Object["status"].(map[string]any)
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status) // An API server has checked it.
	}
	return status
}

// Ended reports whether an object's status is final. It never runs again.
func Ended(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(statusOf[setStatus](object).Conditions, func(c metav1.Condition) bool {
		return c.Status == metav1.ConditionTrue && slices.Contains([]string{string(batchv1.JobComplete), string(batchv1.JobFailed), "Completed"}, c.Type)
	})
}

// Update brings an object's status up to date, and reports whether it was not.
func (r Run) Update(object *unstructured.Unstructured) (changed bool, err error) {
	var before, after any = new(statusOf[setStatus](object)), r.setStatus(object)
	if object.GroupVersionKind() == Job {
		before, after = new(statusOf[batchv1.JobStatus](object)), r.jobStatus(object)
	}
	object.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(after)
	return !equality.Semantic.DeepEqual(before, after), err
}

func (r Run) setStatus(object *unstructured.Unstructured) *setStatus {
	status := statusOf[setStatus](object)
	set := func(name string, value metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: name, Status: value, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(r.Now)})
	}
	if own := statusOf[setStatus](r.Copy); r.Copy != nil {
		status.Jobs, status.Restarts = own.Jobs, max(status.Restarts, own.Restarts)
	}
	for i := 0; i < len(status.Jobs) && !r.running(); i++ {
		status.Jobs[i].Active, status.Jobs[i].Ready = 0, 0
	}
	switch succeeded, reason, message := r.outcome(); {
	case succeeded:
		status.TerminalState = "Completed"
		set(status.TerminalState, metav1.ConditionTrue, "AllJobsCompleted", message)
	case reason != "":
		status.TerminalState = "Failed"
		set(status.TerminalState, metav1.ConditionTrue, reason, message)
	case r.Wrapper.Spec.Suspend:
		set("Suspended", metav1.ConditionTrue, "SuspendedJobs", "spec.suspend is true")
	case meta.IsStatusConditionTrue(status.Conditions, "Suspended"):
		set("Suspended", metav1.ConditionFalse, "ResumeJobs", "spec.suspend is false")
	}
	return &status
}

// jobStatus keeps the first start and the highest counts, since an API server lets none of them fall back.
func (r Run) jobStatus(object *unstructured.Unstructured) *batchv1.JobStatus {
	status, own, now := statusOf[batchv1.JobStatus](object), statusOf[batchv1.JobStatus](r.Copy), metav1.NewTime(r.Now)
	set := func(name batchv1.JobConditionType, value corev1.ConditionStatus, reason, message string) {
		next := batchv1.JobCondition{Type: name, Status: value, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now}
		if at := slices.IndexFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == name }); at < 0 && value == corev1.ConditionTrue {
			status.Conditions = append(status.Conditions, next)
		} else if at >= 0 && status.Conditions[at].Status != value {
			status.Conditions[at] = next
		}
	}
	if own.Succeeded >= status.Succeeded && r.Copy != nil {
		status.Succeeded, status.CompletedIndexes, status.FailedIndexes = own.Succeeded, own.CompletedIndexes, own.FailedIndexes
	}
	succeeded, reason, message := r.outcome()
	status.Active, status.Ready, status.Terminating = 0, new(int32(0)), new(int32(0))
	if r.running() && reason == "" {
		status.Active, status.Ready = own.Active, new(min(ptr.Deref(own.Ready, 0), own.Active))
	}
	// The pods of an attempt that is withdrawn fail too, through no fault of the job.
	if r.running() || reason != "" {
		status.Failed = max(status.Failed, own.Failed)
	}
	if status.StartTime == nil && (r.running() || reason != "") {
		status.StartTime = cmp.Or(own.StartTime, &now)
		if status.StartTime.After(r.Now) {
			status.StartTime = &now
		}
	}
	switch {
	case succeeded:
		// The hub can know of a success before the copy's controller has counted its last pods.
		if status.CompletionTime = &now; own.CompletionTime == nil {
			completions, _, _ := unstructured.NestedInt64(object.Object, "spec", "completions")
			status.Succeeded = max(status.Succeeded, int32(completions), 1)
			status.CompletedIndexes = cmp.Or(allIndexes(object, completions), status.CompletedIndexes)
		}
		set(batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, reason, message)
		set(batchv1.JobComplete, corev1.ConditionTrue, reason, message)
	case reason != "":
		set(batchv1.JobFailureTarget, corev1.ConditionTrue, reason, message)
		set(batchv1.JobFailed, corev1.ConditionTrue, reason, message)
	case r.Wrapper.Spec.Suspend:
		set(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "spec.suspend is true")
	default:
		set(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "spec.suspend is false")
	}
	return &status
}

// allIndexes is empty unless the Job has indexes, and can succeed only if each does.
func allIndexes(job *unstructured.Unstructured, completions int64) string {
	spec, _ := job.Object["spec"].(map[string]any)
	switch {
	case spec["completionMode"] != string(batchv1.IndexedCompletion) || spec["successPolicy"] != nil || completions == 0:
		return ""
	case completions == 1:
		return "0"
	case completions == 2:
		return "0,1"
	}
	return fmt.Sprint("0-", completions-1)
}
