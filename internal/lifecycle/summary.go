package lifecycle

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/workload"
)

// Summary is a job's line in a table, but for its member.
func Summary(job *workloadv1beta2.AppWrapper, pods, gpus int64) viewsv1alpha1.JobSummary {
	return viewsv1alpha1.JobSummary{
		Namespace: job.Namespace, Name: job.Name, Created: job.CreationTimestamp, Phase: string(job.Status.Phase), Message: Situation(job),
		User: workload.UserOf(job), Pods: pods, GPUs: gpus, Retries: job.Status.Retries,
	}
}

// ShowSent fills in the line of a job that has a member and no phase yet, as in a large rush.
func ShowSent(line *viewsv1alpha1.JobSummary, member string) {
	if line.Phase == "" && member != "" {
		line.Phase, line.Message = string(workloadv1beta2.AppWrapperResuming), Placed(member)
	}
}

// Placed is the Situation of a job that has just been sent to a member.
func Placed(member string) string { return "placed on " + member }

// Situation says in a phrase what a job's conditions do.
func Situation(job *workloadv1beta2.AppWrapper) string {
	condition := func(name workloadv1beta2.AppWrapperCondition) metav1.Condition {
		return *cmp.Or(meta.FindStatusCondition(job.Status.Conditions, string(name)), &metav1.Condition{})
	}
	switch phase, unhealthy := job.Status.Phase, condition(workloadv1beta2.Unhealthy); {
	case phase == workloadv1beta2.AppWrapperSuspending || phase == workloadv1beta2.AppWrapperTerminating:
		return "waiting for its pods to stop"
	case unhealthy.Status == metav1.ConditionTrue:
		return unhealthy.Message
	case phase == workloadv1beta2.AppWrapperRunning:
		return cmp.Or(condition(workloadv1beta2.PodsReady).Message, "all pods are ready")
	default:
		return condition(workloadv1beta2.QuotaReserved).Message
	}
}
