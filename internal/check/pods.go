package check

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/install"
)

const podFix = `mend what it says; an image is named by the values image.repository and image.tag, and "kubectl -n sealift-system logs deploy/sealift-hub" explains a crash`

// Rollout passes once all the hub's pods are of its latest release, and ready. It warns until then, and fails for a pod that is in trouble.
func Rollout(ctx context.Context, hub *install.Cluster) Finding {
	const check = "pods"
	var pods appsv1.Deployment
	if err := hub.Get(ctx, client.ObjectKey{Namespace: sealiftv1alpha1.SystemNamespace, Name: install.HubName}, &pods); err != nil {
		return broken(check, err, reinstall)
	}
	wanted, now := *pods.Spec.Replicas, pods.Status
	if wanted == 0 || (now.ObservedGeneration == pods.Generation && now.UpdatedReplicas == wanted && now.AvailableReplicas == wanted && now.Replicas == wanted) {
		return ok(check, "%d are ready", wanted)
	}
	if trouble := podTrouble(ctx, hub); trouble != "" {
		return fail(check, trouble, podFix)
	}
	return warn(check, fmt.Sprintf("%d of %d are new, and %d ready", now.UpdatedReplicas, wanted, now.AvailableReplicas), `"kubectl -n sealift-system describe deploy,rs,pods" says why`)
}

// podTrouble says why one of the hub's pods is not running; empty if none is known to have a reason.
func podTrouble(ctx context.Context, hub client.Reader) string {
	var pods corev1.PodList
	// A hub that is no pod has no such trouble.
	_ = hub.List(ctx, &pods, client.InNamespace(sealiftv1alpha1.SystemNamespace), client.MatchingLabels{"app.kubernetes.io/name": install.HubName})
	for _, pod := range pods.Items {
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return fmt.Sprintf("pod %s has no node: %s", pod.Name, condition.Message)
			}
		}
		for _, status := range pod.Status.ContainerStatuses {
			if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "ContainerCreating" {
				return fmt.Sprintf("pod %s is in %s: %s", pod.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	return ""
}
