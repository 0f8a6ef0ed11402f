package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// A Pod has no status but that of its one pod, so it ends as its pods do.
var podKind = &kind{
	strict:   true,
	podSets:  func(pod cursor) []inferredSet { return []inferredSet{allTogether(pod, 1)} },
	finishes: podsFinish,
}

func podsFinish(template cursor) bool {
	policy := corev1.RestartPolicy(template.at("spec", "restartPolicy").text())
	return policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure
}

var jobKind = &kind{
	strict:   true,
	podSets:  func(job cursor) []inferredSet { return []inferredSet{jobPods(job)} },
	finishes: always,
	// FailureTarget does not wait for the other pods to stop, which on a dead node they never do.
	ended:    endedBy([]string{string(batchv1.JobComplete)}, []string{string(batchv1.JobFailed), string(batchv1.JobFailureTarget)}),
	done:     jobDone,
	recovers: true,
	strip:    [][]string{{"spec", "ttlSecondsAfterFinished"}, {"spec", "suspend"}, {"spec", "managedBy"}},
}

// JobIdentityLabels are those by which an API server ties a Job's pods to that very Job. A copy in another cluster gets its own.
var JobIdentityLabels = []string{batchv1.ControllerUidLabel, batchv1.JobNameLabel, "controller-uid", "job-name"}

func jobPods(job cursor) inferredSet {
	pods := job.at("spec", "parallelism").count(1)
	// Completions may run to millions, in waves, so they have no upper bound here.
	if completions, set := job.at("spec", "completions").value.(int64); set && completions < pods {
		pods = job.at("spec", "completions").count(pods)
	}
	set := allTogether(job.at("spec", "template"), pods)
	set.hints = map[string]string{workloadv1beta2.PodSetAnnotationTASPodIndexLabel: batchv1.JobCompletionIndexAnnotation}
	return set
}

// jobDone says what the Job controller will, up to a second later. Where that could still fail the Job, it is left to say.
func jobDone(job cursor, pods []*corev1.Pod) bool {
	needed, set := job.at("spec", "completions").value.(int64)
	if !set {
		needed = job.at("spec", "parallelism").count(1)
	}
	indexed, completions := job.at("spec", "completionMode").text() == string(batchv1.IndexedCompletion), sets.New[string]()
	for _, pod := range pods {
		completion := string(pod.UID)
		if indexed {
			completion = pod.Labels[batchv1.JobCompletionIndexAnnotation]
		}
		// A pod that was told to stop counts as failed, however it then exits.
		if pod.DeletionTimestamp != nil || slices.ContainsFunc(ContainerStatuses(pod), func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 }) {
			return false
		}
		completions.Insert(completion)
	}
	return job.at("spec", "activeDeadlineSeconds").value == nil && int64(len(completions)) >= max(needed, 1)
}

var deploymentKind = &kind{
	strict:   true,
	podSets:  func(deployment cursor) []inferredSet { return []inferredSet{replicatedPods(deployment)} },
	recovers: true,
}

func replicatedPods(object cursor) inferredSet {
	return allTogether(object.at("spec", "template"), object.at("spec", "replicas").count(1))
}

var statefulSetKind = &kind{
	strict: true,
	podSets: func(statefulSet cursor) []inferredSet {
		set := replicatedPods(statefulSet)
		if statefulSet.at("spec", "podManagementPolicy").text() != string(appsv1.ParallelPodManagement) {
			set.together = min(set.replicas, 1)
		}
		return []inferredSet{set}
	},
	recovers: true,
}
