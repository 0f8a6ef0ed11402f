package admission

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/topology"
)

// guardedLabels say whose limits a Cluster counts against, and whose work goes to it.
var guardedLabels = []string{sealiftv1alpha1.JoinLabel, sealiftv1alpha1.WorkspaceLabel, sealiftv1alpha1.StageLabel, sealiftv1alpha1.ProvisionedLabel}

// decodeEither gives no old object for a creation.
func decodeEither[T any](request admission.Request, read func(*unstructured.Unstructured) (*T, error)) (object, old *T, err error) {
	var stored, before unstructured.Unstructured
	if err := decode(request, &stored, &before); err != nil {
		return nil, nil, err
	}
	if request.Operation != admissionv1.Create {
		old, err = read(&before)
	}
	object, readErr := read(&stored)
	return object, old, errors.Join(err, readErr)
}

// completeCluster gives a version its v.
func (v *validator) completeCluster(_ context.Context, request admission.Request) admission.Response {
	var cluster unstructured.Unstructured
	if err := cluster.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if version, _, _ := unstructured.NestedString(cluster.Object, "spec", "topology", "version"); version != "" && v.clusters.Engine() {
		_ = unstructured.SetNestedField(cluster.Object, topology.Version(version), "spec", "topology", "version") // It was read from there.
	}
	return patchTo(request, &cluster)
}

// checkClass leaves all but our own annotation to upstream, where that is installed.
func (v *validator) checkClass(_ context.Context, request admission.Request) admission.Response {
	class, old, err := decodeEither(request, topology.DecodeClass)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	var errs field.ErrorList
	if v.clusters.Engine() {
		errs = topology.CheckClass(class, old)
	}
	if _, err := provision.Stated(class); err != nil {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "annotations").Key(sealiftv1alpha1.MachinesAnnotation), field.OmitValueType{}, errors.Unwrap(err).Error()))
	}
	return respond(class, errs)
}

// checkCluster holds every Cluster to its workspace's limits, whoever makes it.
func (v *validator) checkCluster(ctx context.Context, request admission.Request) admission.Response {
	cluster, old, err := decodeEither(request, topology.DecodeCluster)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	errs, warnings := v.checkTopology(ctx, cluster, old)
	if errs = append(errs, v.checkClusterLabels(ctx, request.UserInfo, cluster, old)...); len(errs) > 0 {
		return respond(cluster, errs)
	}
	broken, err := v.clusters.Admit(ctx, cluster, old, ptr.Deref(request.DryRun, false))
	switch {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, fmt.Errorf("checking the limits: %w", err))
	case len(broken) > 0:
		refusal := admission.Denied("Cluster " + cluster.Name + " is over its workspace's limits: " + broken.String())
		refusal.Result.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: clusterapi.LimitCause, Field: "spec.topology"}}}
		return refusal
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

func (v *validator) checkTopology(ctx context.Context, cluster, old *clusterv1beta1.Cluster) (errs field.ErrorList, warnings []string) {
	if !v.clusters.Engine() || (old != nil && equality.Semantic.DeepEqual(cluster.Spec.Topology, old.Spec.Topology)) {
		return nil, nil
	}
	if errs = topology.CheckCluster(cluster, old); len(errs) > 0 {
		return errs, nil
	}
	library, _ := v.clusters.Library(ctx, v.Live)
	class, err := library.Class(cluster.Namespace, cluster.Spec.Topology.Class)
	if err != nil {
		return nil, []string{"nothing is made yet: " + err.Error()}
	}
	if err := topology.NeedsUpstream(class); err != nil {
		warnings = []string{"nothing is made: " + err.Error()}
	}
	if errs = topology.CheckFit(cluster.Spec.Topology, class); old != nil && old.Spec.Topology != nil {
		// What an edit to the class has made wrong is no reason to refuse this change, such as a shrink.
		before := topology.CheckFit(old.Spec.Topology, class)
		errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
			return slices.ContainsFunc(before, func(was *field.Error) bool { return was.Error() == err.Error() })
		})
	}
	return errs, warnings
}

func (v *validator) checkClusterLabels(ctx context.Context, who authenticationv1.UserInfo, cluster, old *clusterv1beta1.Cluster) (errs field.ErrorList) {
	before := ptr.Deref(old, clusterv1beta1.Cluster{}).Labels
	for _, key := range guardedLabels {
		if value, has := cluster.Labels[key]; value != before[key] || has != labels.Set(before).Has(key) {
			right := authorizer.AttributesRecord{Verb: "create", APIGroup: sealiftv1alpha1.GroupVersion.Group, Resource: "memberclusters"}
			errs = append(errs, v.require(ctx, who, right, field.NewPath("metadata", "labels").Key(key))...)
		}
	}
	if cluster.Labels[sealiftv1alpha1.JoinLabel] == "true" && (len(cluster.Name) > 48 || strings.Contains(cluster.Name, ".")) {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), cluster.Name, "must be a DNS label of at most 48 characters, to be a member's"))
	}
	return errs
}

// checkCatalog refuses one that the hub could not read. Its CRD makes the other checks.
func checkCatalog(_ context.Context, request admission.Request) admission.Response {
	if err := document.Unmarshal(request.Object.Raw, &sealiftv1alpha1.InstanceCatalog{}); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	return admission.Allowed("")
}
