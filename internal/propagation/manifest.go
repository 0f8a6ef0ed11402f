package propagation

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	policyv1alpha1 "sealift.dev/sealift/api/policy/v1alpha1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/workload"
)

// ClaimKeys are the labels and annotations by which a policy claims a template.
var ClaimKeys = []string{
	policyv1alpha1.PropagationPolicyPermanentIDLabel, policyv1alpha1.PropagationPolicyNamespaceAnnotation, policyv1alpha1.PropagationPolicyNameAnnotation,
	policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel, policyv1alpha1.ClusterPropagationPolicyAnnotation,
}

// markKeys are the labels and annotations that make a member's object the hub's. Only the hub sets them.
var markKeys = []string{
	sealiftv1alpha1.HubLabel, workv1alpha2.ManagedByKarmadaLabel, workv1alpha2.WorkPermanentIDLabel,
	workv1alpha2.ResourceBindingPermanentIDLabel, workv1alpha2.ClusterResourceBindingPermanentIDLabel,
	workv1alpha2.ResourceBindingNamespaceAnnotationKey, workv1alpha2.ResourceBindingNameAnnotationKey, workv1alpha2.ClusterResourceBindingAnnotationKey,
	workv1alpha2.WorkNamespaceAnnotation, workv1alpha2.WorkNameAnnotation, workv1alpha2.ResourceConflictResolutionAnnotation,
	workv1alpha2.ResourceTemplateUIDAnnotation, workv1alpha2.ResourceTemplateGenerationAnnotationKey, workv1alpha2.ManagedLabels, workv1alpha2.ManagedAnnotation,
	sealiftv1alpha1.SecretSourceAnnotation, sealiftv1alpha1.SecretDigestAnnotation,
}

// hubKeys mean something on the hub alone. A claim is among them, so that a change of policy rewrites no copy.
var hubKeys = append([]string{
	sealiftv1alpha1.QueueLabel, sealiftv1alpha1.MemberOwnedLabel, sealiftv1alpha1.HasDataAnnotation, corev1.LastAppliedConfigAnnotation,
	"deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history",
	"volume.kubernetes.io/selected-node", "volume.kubernetes.io/storage-provisioner", "volume.beta.kubernetes.io/storage-provisioner",
	"pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller",
}, ClaimKeys...)

// Withhold replaces a Secret's data with its digest. It does nothing to any other kind.
func Withhold(object *unstructured.Unstructured) {
	if _, withheld := object.Object["data"].(string); withheld || KindOf(object) != Secret {
		return
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: object.GetName()}, Data: as[map[string][]byte](object, "data")}
	object.Object["data"] = workload.SecretDigest(secret)
	// kubectl keeps a copy of the whole manifest, data and all, in this annotation.
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// Marks are what a copy has besides its template's own labels and annotations.
type Marks struct {
	Labels, Annotations labels.Set
}

// Manifest makes what a member is sent. A Secret must have been through Withhold.
func Manifest(template *unstructured.Unstructured, marks Marks) *unstructured.Unstructured {
	manifest := template.DeepCopy()
	delete(manifest.Object, "status")
	delete(manifest.Object, "metadata")
	manifest.SetName(template.GetName())
	manifest.SetNamespace(template.GetNamespace())

	own, notes := labels.Merge(template.GetLabels(), nil), labels.Merge(template.GetAnnotations(), nil)
	for _, key := range slices.Concat(markKeys, hubKeys) {
		delete(own, key)
		delete(notes, key)
	}
	maps.DeleteFunc(own, func(key, _ string) bool { return strings.HasPrefix(key, "kueue.x-k8s.io/") })
	own, notes = labels.Merge(own, marks.Labels), labels.Merge(notes, marks.Annotations)
	own[workv1alpha2.ManagedByKarmadaLabel], notes[workv1alpha2.ResourceTemplateUIDAnnotation] = "true", string(template.GetUID())
	if generation := template.GetGeneration(); generation > 0 {
		notes[workv1alpha2.ResourceTemplateGenerationAnnotationKey] = strconv.FormatInt(generation, 10)
	}
	if digest, withheld := manifest.Object["data"].(string); withheld && KindOf(manifest) == Secret {
		delete(manifest.Object, "data")
		notes[sealiftv1alpha1.SecretSourceAnnotation], notes[sealiftv1alpha1.SecretDigestAnnotation] = template.GetName(), digest
	}
	strip(manifest, own)

	notes[workv1alpha2.ManagedLabels], notes[workv1alpha2.ManagedAnnotation] = strings.Join(slices.Sorted(maps.Keys(own)), ","), ""
	notes[workv1alpha2.ManagedAnnotation] = strings.Join(slices.Sorted(maps.Keys(notes)), ",")
	manifest.SetLabels(own)
	manifest.SetAnnotations(notes)
	return manifest
}

// strip takes out what the hub's own API server has assigned, and what would be wrong on a member.
func strip(manifest *unstructured.Unstructured, own labels.Set) {
	drop := func(path ...string) { unstructured.RemoveNestedField(manifest.Object, path...) }
	switch KindOf(manifest) {
	case Job:
		drop("spec", "ttlSecondsAfterFinished")
		drop("spec", "managedBy")
		if as[bool](manifest, "spec", "manualSelector") {
			return
		}
		drop("spec", "selector")
		for _, label := range workload.JobIdentityLabels {
			drop("spec", "template", "metadata", "labels", label)
			delete(own, label)
		}
	case service:
		if as[string](manifest, "spec", "clusterIP") != corev1.ClusterIPNone {
			drop("spec", "clusterIP")
			drop("spec", "clusterIPs")
		}
		drop("spec", "healthCheckNodePort")
	case ServiceAccount:
		secrets := slices.DeleteFunc(as[[]corev1.ObjectReference](manifest, "secrets"), func(secret corev1.ObjectReference) bool {
			return strings.HasPrefix(secret.Name, manifest.GetName()+"-token-")
		})
		if put(manifest, secrets, "secrets"); len(secrets) == 0 {
			drop("secrets")
		}
	case pod:
		// A member works these out from its own classes, and refuses a pod that says otherwise.
		drop("spec", "priority")
		drop("spec", "preemptionPolicy")
		drop("spec", "nodeName")
	case volume:
		drop("spec", "claimRef", "uid")
		drop("spec", "claimRef", "resourceVersion")
	case PriorityClass:
		drop("globalDefault")
		put(manifest, corev1.PreemptNever, "preemptionPolicy")
	}
}

// Release takes the hub's marks off a copy that is to stay on its member. A claim still says which of the hub's it is for, should the member join again.
func Release(object *unstructured.Unstructured) {
	own, notes := object.GetLabels(), object.GetAnnotations()
	for _, key := range markKeys {
		if delete(own, key); key != workv1alpha2.ResourceTemplateUIDAnnotation || KindOf(object) != VolumeClaim {
			delete(notes, key)
		}
	}
	object.SetLabels(own)
	object.SetAnnotations(notes)
}
