// Package topology turns a ClusterClass and a Cluster into the objects that make up the cluster, and says
// which of them to write next. It has no client, goroutine or clock. Providers' objects are only carried.
//
//	versions             upstream's v1beta2, as the one model that the rest works on
//	check                what is refused
//	variables, patches   a cluster's own values, and what they do to the templates
//	builtins             the facts that patches have besides those
//	render               the objects as they should be
//	plan, status         the next writes, and how far the cluster has come
package topology

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
)

// V1Beta2 is upstream's newest version. The hub never serves it itself.
var V1Beta2 = schema.GroupVersion{Group: clusterv1beta1.GroupName, Version: "v1beta2"}

// DecodeClass reads a ClusterClass of any version.
func DecodeClass(stored *unstructured.Unstructured) (*clusterv1beta1.ClusterClass, error) {
	object := stored.DeepCopy()
	if object.GroupVersionKind().GroupVersion() == V1Beta2 {
		for _, part := range [][]string{{"infrastructure"}, {"controlPlane"}, {"controlPlane", "machineInfrastructure"}} {
			at := append([]string{"spec"}, part...)
			move(object.Object, slices.Concat(at, []string{"templateRef"}), slices.Concat(at, []string{"ref"}))
		}
		workers, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "workers", "machineDeployments")
		list, _ := workers.([]any)
		for _, item := range list {
			worker, _ := item.(map[string]any)
			move(worker, []string{"metadata"}, []string{"template", "metadata"})
			for _, part := range []string{"bootstrap", "infrastructure"} {
				move(worker, []string{part, "templateRef"}, []string{"template", part, "ref"})
			}
		}
	}
	return Typed[clusterv1beta1.ClusterClass](object)
}

// DecodeCluster reads a Cluster of any version.
func DecodeCluster(stored *unstructured.Unstructured) (*clusterv1beta1.Cluster, error) {
	object := stored.DeepCopy()
	if object.GroupVersionKind().GroupVersion() == V1Beta2 {
		for old, later := range clusterFields {
			move(object.Object, strings.Split(later, "."), strings.Split(old, "."))
		}
	}
	return Typed[clusterv1beta1.Cluster](object)
}

// clusterFields has the v1beta2 path of each field that has moved.
var clusterFields = map[string]string{
	"spec.topology.class":          "spec.topology.classRef.name",
	"spec.topology.classNamespace": "spec.topology.classRef.namespace",
	"status.infrastructureReady":   "status.initialization.infrastructureProvisioned",
	"status.controlPlaneReady":     "status.initialization.controlPlaneInitialized",
	"status.failureReason":         "status.deprecated.v1beta1.failureReason",
	"status.failureMessage":        "status.deprecated.v1beta1.failureMessage",
}

// EncodeCluster writes a Cluster in a version. It has only the fields that our type has, so it is for a creation or a patch, never an update.
func EncodeCluster(cluster *clusterv1beta1.Cluster, version schema.GroupVersion) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: fieldsOf(cluster)}
	if object.SetGroupVersionKind(version.WithKind("Cluster")); version == V1Beta2 {
		for old, later := range clusterFields {
			move(object.Object, strings.Split(old, "."), strings.Split(later, "."))
		}
	}
	return object
}

func move(fields map[string]any, from, to []string) {
	if value, found, _ := unstructured.NestedFieldNoCopy(fields, from...); found {
		unstructured.RemoveNestedField(fields, from...)
		_ = unstructured.SetNestedField(fields, value, to...) // What a malformed object lacks is reported by the checks.
	}
}

// Typed reads the fields of an object that a Go type has.
func Typed[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	text, err := json.Marshal(object.Object)
	if err == nil {
		err = utiljson.Unmarshal(text, typed)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return typed, nil
}

func fieldsOf(value any) (fields map[string]any) {
	text, _ := json.Marshal(value) // These API types always encode, and as objects.
	_ = utiljson.Unmarshal(text, &fields)
	return fields
}
