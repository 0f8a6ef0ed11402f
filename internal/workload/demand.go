package workload

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelpers "k8s.io/component-helpers/resource"

	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
)

// GPU is the resource that tables and messages call GPUs. Every other extended resource is scheduled the same way.
const GPU corev1.ResourceName = "nvidia.com/gpu"

// IsGPU reports whether a resource is some vendor's GPUs.
func IsGPU(name corev1.ResourceName) bool { return strings.HasSuffix(string(name), "/gpu") }

// IsExtendedResource reports whether a resource is a device or the like, and not one of Kubernetes' own.
func IsExtendedResource(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// Demand is what the gang asks of the scheduler: one entry for each pod set.
func (g *Gang) Demand() []workv1alpha2.Component {
	var demand []workv1alpha2.Component
	for _, set := range g.PodSets() {
		demand = append(demand, workv1alpha2.Component{Name: "set-" + strconv.Itoa(set.Index), Replicas: set.Replicas, ReplicaRequirements: Requirements(&set.Template.Spec)})
	}
	return demand
}

// Requirements is what one pod needs of its node.
func Requirements(spec *corev1.PodSpec) *workv1alpha2.ComponentReplicaRequirements {
	needs := &workv1alpha2.ComponentReplicaRequirements{ResourceRequest: TemplateRequest(spec), PriorityClassName: spec.PriorityClassName}
	claim := workv1alpha2.NodeClaim{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		claim.HardNodeAffinity = spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if claim.HardNodeAffinity != nil || len(claim.NodeSelector)+len(claim.Tolerations) > 0 {
		needs.NodeClaim = &claim
	}
	return needs
}

// PodRequest is the room that an existing pod takes, as kube-scheduler counts it.
func PodRequest(pod *corev1.Pod) corev1.ResourceList {
	return resourcehelpers.PodRequests(pod, resourcehelpers.PodResourcesOptions{UseStatusResources: true})
}

// TemplateRequest is the room that a pod will take once an API server has
// defaulted it: a limit then stands in for a missing request.
func TemplateRequest(spec *corev1.PodSpec) corev1.ResourceList {
	pod := &corev1.Pod{Spec: *spec.DeepCopy()}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources, nil)
		}
	}
	if pod.Spec.Resources != nil {
		defaultRequests(pod.Spec.Resources, resourcehelpers.AggregateContainerRequests(pod, resourcehelpers.PodResourcesOptions{}))
	}
	return PodRequest(pod)
}

func defaultRequests(resources *corev1.ResourceRequirements, except corev1.ResourceList) {
	for name, limit := range resources.Limits {
		_, requested := resources.Requests[name]
		if _, excepted := except[name]; requested || excepted {
			continue
		}
		if resources.Requests == nil {
			resources.Requests = corev1.ResourceList{}
		}
		resources.Requests[name] = limit
	}
}

// TemplateLimits is the sum of a pod's limits, as a ResourceQuota counts it.
func TemplateLimits(spec *corev1.PodSpec) corev1.ResourceList {
	return resourcehelpers.PodLimits(&corev1.Pod{Spec: *spec}, resourcehelpers.PodResourcesOptions{})
}

// CheckResources refuses a name that no node could have, and an amount that no pod could use.
func CheckResources(list corev1.ResourceList, path *field.Path) field.ErrorList {
	own := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods, corev1.ResourceEphemeralStorage, "hugepages-2Mi", "hugepages-1Gi"}
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity, at, extended := list[name], path.Key(string(name)), IsExtendedResource(name)
		switch {
		case !slices.Contains(own, name) && (!extended || len(validation.IsQualifiedName(string(name))) > 0):
			errs = append(errs, field.Invalid(at, field.OmitValueType{}, "must be cpu, memory, pods, ephemeral-storage, huge pages, or a name with a domain, such as nvidia.com/gpu"))
		case quantity.Sign() < 0:
			errs = append(errs, field.Invalid(at, quantity.String(), "cannot be negative"))
		case (extended || name == corev1.ResourcePods) && quantity.MilliValue()%1000 != 0:
			errs = append(errs, field.Invalid(at, quantity.String(), "must be a whole number"))
		}
	}
	return errs
}

// Size gives a gang's pods and GPUs in all.
func Size(demand []workv1alpha2.Component) (pods, gpus int64) {
	for _, set := range demand {
		pods, gpus = pods+int64(set.Replicas), gpus+int64(set.Replicas)*new(set.ReplicaRequirements.ResourceRequest[GPU]).Value()
	}
	return pods, gpus
}
