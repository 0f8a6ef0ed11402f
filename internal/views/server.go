// Package views serves the aggregated API views.sealift.dev: why a job waits, its logs and streams, where a
// template's copies are, usage, limits, and how full the members are. It stores nothing, and every replica
// answers. A user needs only hub credentials, and RBAC.
package views

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/filters"
	"k8s.io/apiserver/pkg/endpoints/handlers/negotiation"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/meter"
	"sealift.dev/sealift/internal/controller/placement"
	"sealift.dev/sealift/internal/controller/provisioner"
)

// Root is the path under which the views are served.
const Root = "/apis/" + viewsv1alpha1.GroupName

// Sources are what the views are worked out from.
type Sources struct {
	controller.Hub
	Placer      *placement.Placer
	ClusterAPI  *clusterapi.Source
	Provisioner *provisioner.Provisioner
	Meter       *meter.Meter
}

type server struct {
	Sources
	authz  authorizer.UnconditionalAuthorizer
	codecs runtime.NegotiatedSerializer
	// sizes has each job's pods and GPUs, by UID.
	sizes sync.Map
}

// Handler serves the views to the hub's API server, which says who is asking.
func Handler(ctx context.Context, from Sources, authn authenticator.Request, authz authorizer.UnconditionalAuthorizer) (http.Handler, error) {
	scheme := runtime.NewScheme()
	if err := viewsv1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	scheme.AddUnversionedTypes(metav1.Unversioned, &metav1.Status{}, &metav1.APIResourceList{})
	s := &server{Sources: from, authz: authz, codecs: serializer.NewCodecFactory(scheme)}
	if err := s.followSizes(ctx); err != nil {
		return nil, err
	}

	version := "GET " + Root + "/" + viewsv1alpha1.GroupVersion.Version
	gang := version + "/namespaces/{namespace}/" + viewsv1alpha1.GangResource + "/{name}"
	mux := http.NewServeMux()
	mux.Handle(version, s.object(discover))
	mux.Handle(gang, s.object(s.gang))
	mux.Handle("POST"+strings.TrimSuffix(strings.TrimPrefix(gang, "GET"), "/{name}"), s.object(s.dryRun))
	mux.HandleFunc(gang+"/"+viewsv1alpha1.LogSubresource, s.logs)
	mux.Handle(version+"/namespaces/{namespace}/"+viewsv1alpha1.PropagationResource+"/{name}", s.object(s.propagation))
	mux.Handle(version+"/"+viewsv1alpha1.ClusterPropagationResource+"/{name}", s.object(s.propagation))
	mux.Handle(version+"/"+viewsv1alpha1.MemberUsageResource, s.object(s.memberUsage))
	mux.Handle(version+"/"+viewsv1alpha1.NodeMapResource, s.object(s.nodeMaps))
	mux.Handle(version+"/"+viewsv1alpha1.ClusterSummaryResource, s.object(s.clusterSummaries))
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		mux.Handle(method+strings.TrimPrefix(gang, "GET")+"/"+viewsv1alpha1.ExecSubresource, s.stream(viewsv1alpha1.ExecSubresource, "container", "command", "stdin", "stdout", "stderr", "tty"))
		mux.Handle(method+strings.TrimPrefix(gang, "GET")+"/"+viewsv1alpha1.PortForwardSubresource, s.stream(viewsv1alpha1.PortForwardSubresource, "ports"))
	}
	for _, scope := range []string{"/", "/namespaces/{namespace}/"} {
		mux.Handle(version+scope+viewsv1alpha1.UsageResource, s.object(s.usage))
		mux.Handle(version+scope+viewsv1alpha1.JobSummaryResource, s.object(s.summaries))
		mux.Handle(version+scope+viewsv1alpha1.GPUModelResource, s.object(s.gpuModels))
	}
	mux.Handle(version+"/namespaces/{namespace}/"+viewsv1alpha1.WorkspaceLimitsResource+"/{name}", s.object(s.limits))
	mux.Handle(version+"/namespaces/{namespace}/"+viewsv1alpha1.ResourceLogResource+"/{name}", s.object(s.resourceLog))

	handler := filters.WithAuthorization(mux, authz, s.codecs)
	handler = filters.WithAuthentication(handler, authn, filters.Unauthorized(s.codecs), nil, nil)
	return filters.WithRequestInfo(handler, &request.RequestInfoFactory{APIPrefixes: sets.NewString("apis")}), nil
}

func (s *server) object(view func(*http.Request) (runtime.Object, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		object, err := view(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		responsewriters.WriteObjectNegotiated(s.codecs, negotiation.DefaultEndpointRestrictions, viewsv1alpha1.GroupVersion, w, r, http.StatusOK, object, false)
	}
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		status = apierrors.NewServiceUnavailable(err.Error())
	}
	responsewriters.ErrorNegotiated(status, s.codecs, viewsv1alpha1.GroupVersion, w, r)
}

func discover(*http.Request) (runtime.Object, error) {
	return &metav1.APIResourceList{GroupVersion: viewsv1alpha1.GroupVersion.String(), APIResources: []metav1.APIResource{
		{Name: viewsv1alpha1.GangResource, SingularName: "gang", Kind: "Gang", Namespaced: true, Verbs: []string{"create", "get"}},
		{Name: viewsv1alpha1.GangResource + "/" + viewsv1alpha1.LogSubresource, Kind: "Gang", Namespaced: true, Verbs: []string{"get"}},
		{Name: viewsv1alpha1.GangResource + "/" + viewsv1alpha1.ExecSubresource, Kind: "Gang", Namespaced: true, Verbs: []string{"create", "get"}},
		{Name: viewsv1alpha1.GangResource + "/" + viewsv1alpha1.PortForwardSubresource, Kind: "Gang", Namespaced: true, Verbs: []string{"create", "get"}},
		{Name: viewsv1alpha1.UsageResource, SingularName: "usage", Kind: "UsageReport", Namespaced: true, Verbs: []string{"list"}},
		{Name: viewsv1alpha1.JobSummaryResource, SingularName: "jobsummary", Kind: "JobSummaryList", Namespaced: true, Verbs: []string{"list"}},
		{Name: viewsv1alpha1.GPUModelResource, SingularName: "gpumodel", Kind: "GPUModelList", Namespaced: true, Verbs: []string{"list"}},
		{Name: viewsv1alpha1.PropagationResource, SingularName: "propagation", Kind: "Propagation", Namespaced: true, Verbs: []string{"get"}},
		{Name: viewsv1alpha1.ClusterPropagationResource, SingularName: "clusterpropagation", Kind: "ClusterPropagation", Verbs: []string{"get"}},
		{Name: viewsv1alpha1.MemberUsageResource, SingularName: "memberusage", Kind: "MemberUsage", Verbs: []string{"list"}},
		{Name: viewsv1alpha1.NodeMapResource, SingularName: "nodemap", Kind: "NodeMapList", Verbs: []string{"list"}},
		{Name: viewsv1alpha1.ClusterSummaryResource, SingularName: "clustersummary", Kind: "ClusterSummaryList", Verbs: []string{"list"}},
		{Name: viewsv1alpha1.ResourceLogResource, SingularName: "resourcelog", Kind: "ResourceLog", Namespaced: true, Verbs: []string{"get"}},
		{Name: viewsv1alpha1.WorkspaceLimitsResource, SingularName: "workspacelimits", Kind: "WorkspaceLimits", Namespaced: true, Verbs: []string{"get"}},
	}}, nil
}
