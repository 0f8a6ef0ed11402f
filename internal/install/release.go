package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/chart"
)

// kinds are all that the chart has, in the order of installing: what guards the jobs comes before the roles to submit them.
var kinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Namespace"},
	{Group: "apiextensions.k8s.io", Version: "v1", Kind: definitionKind},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingAdmissionPolicy"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingAdmissionPolicyBinding"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "MutatingWebhookConfiguration"},
	{Group: "admissionregistration.k8s.io", Version: "v1", Kind: "ValidatingWebhookConfiguration"},
	{Version: "v1", Kind: "ServiceAccount"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRole"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "Role"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRoleBinding"},
	{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "RoleBinding"},
	{Version: "v1", Kind: "ConfigMap"},
	{Version: "v1", Kind: "Service"},
	{Group: "apps", Version: "v1", Kind: "Deployment"},
	{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PodMonitor"},
	{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusRule"},
	{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
}

const definitionKind = "CustomResourceDefinition"

// Release is the chart's objects for one cluster, in the order of installing.
type Release []*unstructured.Unstructured

// Render reads the cluster, to leave out the CRDs that others have installed. It changes nothing.
func Render(ctx context.Context, cluster client.Reader, version string, values chart.Values) (Release, error) {
	known := map[string]*unstructured.Unstructured{}
	objects, err := chart.Release{Version: version, Values: values, Lookup: func(kind schema.GroupVersionKind, name string) (*unstructured.Unstructured, error) {
		key := kind.Kind + "/" + name
		if _, asked := known[key]; asked {
			return known[key], nil
		}
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(kind)
		err := cluster.Get(ctx, client.ObjectKey{Name: name}, object)
		if known[key] = nil; err == nil {
			known[key] = object
		}
		return known[key], client.IgnoreNotFound(err)
	}}.Render()
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int {
		return cmp.Compare(slices.Index(kinds, a.GroupVersionKind()), slices.Index(kinds, b.GroupVersionKind()))
	})
	return objects, err
}

// Split parts the objects of some kinds from the rest.
func (r Release) Split(kinds ...string) (named, rest Release) {
	for _, object := range r {
		if slices.Contains(kinds, object.GetKind()) {
			named = append(named, object)
		} else {
			rest = append(rest, object)
		}
	}
	return named, rest
}

// Apply returns once the cluster holds the objects, and serves the kinds that they define.
func (r Release) Apply(ctx context.Context, cluster client.Client) error {
	for _, object := range r {
		if err := apply(ctx, cluster, object.DeepCopy(), owner); err != nil {
			return err
		}
	}
	definitions, _ := r.Split(definitionKind)
	for _, definition := range definitions {
		if err := awaitKind(ctx, cluster, definition); err != nil {
			return fmt.Errorf("waiting for the hub to serve %s: %w", definition.GetName(), err)
		}
	}
	return nil
}

func awaitKind(ctx context.Context, cluster client.Client, definition *unstructured.Unstructured) error {
	group, _, _ := unstructured.NestedString(definition.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(definition.Object, "spec", "names", "kind")
	return wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
		_, err := cluster.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: kind})
		return err == nil, nil
	})
}

// Install keeps the release's values for the next one, even past an uninstall.
func (r Release) Install(ctx context.Context, cluster client.Client, values chart.Values) error {
	if err := r.Apply(ctx, cluster); err != nil {
		return err
	}
	return errors.Join(storeValues(ctx, cluster, values), r.prune(ctx, cluster))
}

// prune deletes what an earlier release had and this one lacks, but no CRD or namespace.
func (r Release) prune(ctx context.Context, cluster client.Client) error {
	stored, err := installed(ctx, cluster)
	return errors.Join(err, remove(ctx, cluster, slices.DeleteFunc(stored, func(old *metav1.PartialObjectMetadata) bool {
		return slices.ContainsFunc(r, func(object *unstructured.Unstructured) bool {
			return object.GetKind() == old.Kind && client.ObjectKeyFromObject(object) == client.ObjectKeyFromObject(old)
		})
	})))
}
