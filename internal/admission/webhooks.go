// Package admission checks each job, and each of the kinds that steer jobs, before the hub stores it. Members
// see only the hub's credential, so the checks that they would make of the user are made here.
package admission

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/lifecycle"
	"sealift.dev/sealift/internal/module"
	"sealift.dev/sealift/internal/workload"
)

// Webhooks gives each webhook by its path.
func Webhooks(hub controller.Hub, clusters *clusterapi.Source, sources module.Allowed, rbac authorizer.UnconditionalAuthorizer) map[string]http.Handler {
	v, webhooks := &validator{Hub: hub, clusters: clusters, sources: sources, authorizer: rbac}, map[string]http.Handler{}
	for path, handle := range map[string]admission.HandlerFunc{
		"/mutate-appwrapper":   v.labelWrapper,
		"/claim-appwrapper":    v.claim,
		"/validate-appwrapper": v.checkWrapper,
		"/validate-array":      v.checkArray,
		"/mutate-plain":        v.claim,
		"/validate-plain":      v.checkPlain,
		"/validate-queue":      checkQueue,
		"/validate-catalog":    checkCatalog,
		"/mutate-policy":       completePolicy,
		"/validate-policy":     v.checkPolicy,
		"/validate-binding":    v.checkBinding,
		"/mutate-cluster":      v.completeCluster,
		"/validate-cluster":    v.checkCluster,
		"/validate-class":      v.checkClass,
		"/validate-plan":       v.checkPlan,
		"/validate-resource":   v.checkResource,
	} {
		webhooks[path] = &admission.Webhook{Handler: handle}
	}
	return webhooks
}

// labelWrapper labels a new wrapper or array with who created it.
func (v *validator) labelWrapper(_ context.Context, request admission.Request) admission.Response {
	var wrapper unstructured.Unstructured
	if err := wrapper.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	v.sign(&wrapper, request.UserInfo)
	// A job that is about to be sent needs its finalizer, and here that costs no write.
	if suspended, _, _ := unstructured.NestedBool(wrapper.Object, "spec", "suspend"); request.Kind.Kind == workloadv1beta2.AppWrapperKind && !suspended && v.Rush.Large(request.Namespace) {
		controllerutil.AddFinalizer(&wrapper, workloadv1beta2.AppWrapperFinalizer)
	}
	return patchTo(request, &wrapper)
}

func (v *validator) sign(object *unstructured.Unstructured, who authenticationv1.UserInfo) {
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{workloadv1beta2.UserLabel: labelValue(who.Username), workloadv1beta2.UserIDLabel: labelValue(who.UID)}))
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", sealiftv1alpha1.UserAnnotation)
	// Upstream's webhook puts the hub's name in the labels of a wrapper that the hub makes for someone.
	if labelValue(who.Username) != who.Username || v.Beside.AppWrapper {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{sealiftv1alpha1.UserAnnotation: who.Username}))
	}
}

func patchTo(request admission.Request, object client.Object) admission.Response {
	text, err := json.Marshal(object)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, text)
}

// decode leaves old as it is for a creation.
func decode(request admission.Request, object, old client.Object) error {
	if err := document.Unmarshal(request.Object.Raw, object); err != nil || request.Operation == admissionv1.Create {
		return err
	}
	return json.Unmarshal(request.OldObject.Raw, old)
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

func labelValue(text string) string {
	text = text[:min(len(text), validation.LabelValueMaxLength)]
	return strings.Trim(notInLabel.ReplaceAllString(text, "_"), "-_.")
}

type validator struct {
	controller.Hub
	clusters *clusterapi.Source
	sources  module.Allowed

	authorizer authorizer.UnconditionalAuthorizer
}

// checkWrapper refuses one that is unsound, or that would give its user a right that they lack.
func (v *validator) checkWrapper(ctx context.Context, request admission.Request) admission.Response {
	var wrapper, old workloadv1beta2.AppWrapper
	if err := decode(request, &wrapper, &old); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	errs, warnings := v.judge(ctx, request, &wrapper, &old)
	if request.Operation == admissionv1.Create {
		errs = append(errs, v.checkNameIsFree(ctx, &wrapper, &sealiftv1alpha1.JobArray{}, "an array")...)
	}
	return respond(&wrapper, errs).WithWarnings(warnings...)
}

// hubUser creates wrappers only for arrays and plain Jobs, whose users' rights have been checked.
var hubUser = serviceaccount.MakeUsername(sealiftv1alpha1.SystemNamespace, install.HubName)

// judge takes an empty old wrapper for a creation.
func (v *validator) judge(ctx context.Context, request admission.Request, wrapper, old *workloadv1beta2.AppWrapper) (field.ErrorList, []string) {
	// What an earlier release stored may be past a limit, and so may the wrappers that the hub makes for it.
	if request.Operation == admissionv1.Create && request.UserInfo.Username != hubUser {
		if errs := workload.CheckBounds(wrapper.Spec.Components); len(errs) > 0 {
			return errs, nil
		}
	}
	gang, errs := workload.Parse(wrapper)
	warnings := slices.Concat(gang.Warnings, gang.Caveats())

	if request.Operation == admissionv1.Create {
		if warnings = append(warnings, unknownFields(gang)...); request.UserInfo.Username != hubUser {
			errs = append(errs, v.checkRights(ctx, request.UserInfo, gang)...)
		}
		if len(errs) == 0 {
			var more []string
			errs, more = v.checkResources(ctx, gang)
			warnings = append(warnings, more...)
		}
	} else if changed := checkUnchanged(old, wrapper); len(changed) > 0 || sameInfos(old, wrapper) {
		// What was wrong before is no reason to refuse this change, such as a suspension.
		errs, warnings = changed, nil
	}
	if request.Operation == admissionv1.Create || !sameInfos(old, wrapper) {
		// podSetInfos add annotations, and some of those choose a security profile.
		errs = append(errs, v.checkPods(ctx, gang)...)
	}
	errs, warnings = append(errs, checkPriorityLabels(old, wrapper)...), append(warnings, v.checkQueueName(ctx, old, wrapper)...)
	annotationErrs, annotationWarnings := checkAnnotations(old.Annotations, wrapper.Annotations)
	if slices.Contains(lifecycle.Predecessors(wrapper.Annotations), cmp.Or(wrapper.Labels[sealiftv1alpha1.ArrayLabel], wrapper.Name)) {
		errs = append(errs, field.Forbidden(field.NewPath("metadata", "annotations").Key(sealiftv1alpha1.AfterAnnotation), "a job cannot run after itself"))
	}
	return append(errs, annotationErrs...), append(warnings, annotationWarnings...)
}

func respond(object client.Object, errs field.ErrorList) admission.Response {
	if len(errs) == 0 {
		return admission.Allowed("")
	}
	status := apierrors.NewInvalid(object.GetObjectKind().GroupVersionKind().GroupKind(), object.GetName(), errs).Status()
	// A check that could not be made says nothing of the object, and Kubernetes' clients try such an answer again.
	if at := slices.IndexFunc(errs, func(err *field.Error) bool { return err.Type == field.ErrorTypeInternal }); at >= 0 {
		status = apierrors.NewServiceUnavailable("the hub could not finish its checks, so try again: " + errs[at].Detail).Status()
		status.Details = &metav1.StatusDetails{RetryAfterSeconds: 1}
	}
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &status}}
}
