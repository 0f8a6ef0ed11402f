// Package propagation knows, kind by kind, what it means to keep copies of a
// template: which objects may travel, what a member is sent, what it keeps as its own,
// whether a copy is healthy, and what the copies' statuses add up to. It is pure.
package propagation

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/workload"
)

// The kinds that are treated in a way of their own.
var (
	ConfigMap      = schema.GroupKind{Kind: "ConfigMap"}
	Secret         = schema.GroupKind{Kind: "Secret"}
	ServiceAccount = schema.GroupKind{Kind: "ServiceAccount"}
	Namespace      = schema.GroupKind{Kind: "Namespace"}
	VolumeClaim    = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	PriorityClass  = schema.GroupKind{Group: schedulingv1.GroupName, Kind: "PriorityClass"}
	ClaimTemplate  = schema.GroupKind{Group: resourcev1.GroupName, Kind: "ResourceClaimTemplate"}
	Job            = schema.GroupKind{Group: batchv1.GroupName, Kind: "Job"}

	pod         = schema.GroupKind{Kind: "Pod"}
	service     = schema.GroupKind{Kind: "Service"}
	volume      = schema.GroupKind{Kind: "PersistentVolume"}
	deployment  = schema.GroupKind{Group: appsv1.GroupName, Kind: "Deployment"}
	replicaSet  = schema.GroupKind{Group: appsv1.GroupName, Kind: "ReplicaSet"}
	statefulSet = schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}
	daemonSet   = schema.GroupKind{Group: appsv1.GroupName, Kind: "DaemonSet"}
	cronJob     = schema.GroupKind{Group: batchv1.GroupName, Kind: "CronJob"}
	ingress     = schema.GroupKind{Group: networkingv1.GroupName, Kind: "Ingress"}
	budget      = schema.GroupKind{Group: policyv1.GroupName, Kind: "PodDisruptionBudget"}
)

// KindOf is an object's group and kind.
func KindOf(object *unstructured.Unstructured) schema.GroupKind {
	return object.GroupVersionKind().GroupKind()
}

// MakesPods reports whether a kind is known to.
func MakesPods(kind schema.GroupKind) bool {
	_, known := workload.Plural(kind.WithVersion("v1"))
	return known || rollsOut(kind) || kind == cronJob
}

// as reads a part of an object that an API server has accepted. What does not decode is left zero.
func as[T any](object *unstructured.Unstructured, path ...string) T {
	var typed T
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	text, _ := json.Marshal(value)
	_ = document.Unmarshal(text, &typed)
	return typed
}

// put writes a typed value into an object.
func put(object *unstructured.Unstructured, value any, path ...string) {
	var untyped any
	text, _ := json.Marshal(value) // API types always encode.
	if _ = utiljson.Unmarshal(text, &untyped); untyped == nil {
		unstructured.RemoveNestedField(object.Object, path...)
		return
	}
	_ = unstructured.SetNestedField(object.Object, untyped, path...) // It fails only for an object that no API server would accept.
}
