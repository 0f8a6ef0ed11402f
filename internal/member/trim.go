package member

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/workload"
)

// trim drops from a member's object what the hub never reads. The hub holds
// every pod and node of every member, so this decides its memory.
func trim(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		meta.SetManagedFields(nil)
		if _, isClass := object.(*storagev1.StorageClass); !isClass {
			meta.SetAnnotations(nil)
		}
	}
	switch o := object.(type) {
	case *corev1.Node:
		o.Status = corev1.NodeStatus{Allocatable: o.Status.Allocatable, Conditions: []corev1.NodeCondition{ReadyCondition(o)}}
	case *corev1.Pod:
		trimPod(o)
	}
	return object, nil
}

func trimPod(pod *corev1.Pod) {
	node, policy := pod.Spec.NodeName, pod.Spec.RestartPolicy
	pod.Spec = workload.Outline(&pod.Spec)
	pod.Spec.NodeName, pod.Spec.RestartPolicy = node, policy
	// One that has ended takes no room.
	if workload.Ended(pod) {
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i := range containers {
				containers[i].Resources = corev1.ResourceRequirements{}
			}
		}
	}
	if WorkOf(pod) != "" {
		return
	}
	// Someone else's pod matters only for the room that it takes, and as a neighbour.
	if pod.Finalizers = nil; !PartOfNode(pod) {
		pod.OwnerReferences = nil
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i, status := range statuses {
			statuses[i] = corev1.ContainerStatus{Name: status.Name, Resources: status.Resources, AllocatedResources: status.AllocatedResources}
		}
	}
}

// PartOfNode reports whether a pod is a DaemonSet's or a kubelet's own, and so is there only because its node is.
func PartOfNode(pod metav1.Object) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && (owner.Kind == "DaemonSet" || owner.Kind == "Node")
}

// ReadyCondition returns a node's Ready condition; Unknown if it has none.
func ReadyCondition(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}
}

// IsReady reports whether a node's Ready condition is True.
func IsReady(node *corev1.Node) bool { return ReadyCondition(node).Status == corev1.ConditionTrue }
