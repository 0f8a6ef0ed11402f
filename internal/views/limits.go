package views

import (
	"cmp"
	"errors"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
)

// limits answers for the namespace's own workspace. Another's is only for those who may read the policies themselves.
func (s *server) limits(r *http.Request) (runtime.Object, error) {
	ctx, key := r.Context(), keyOf(r)
	var namespace corev1.Namespace
	if err := s.Live.Get(ctx, client.ObjectKey{Name: key.Namespace}, &namespace); err != nil {
		return nil, err
	}
	workspace, stage := sealiftv1alpha1.WorkspaceOf(namespace.Name, namespace.Labels), namespace.Labels[sealiftv1alpha1.StageLabel]
	if key.Name != viewsv1alpha1.OwnWorkspace && key.Name != workspace {
		policies := schema.GroupResource{Group: cloudv2beta1.GroupName, Resource: "provisioningpolicies"}
		if workspace, stage = key.Name, ""; !s.may(ctx, authorizer.AttributesRecord{Verb: "list", APIGroup: policies.Group, Resource: policies.Resource}) {
			return nil, apierrors.NewForbidden(policies, "", errors.New("another workspace's limits need the right to list them"))
		}
	}
	estate, err := s.ClusterAPI.Read(ctx, s.Live)
	if err != nil {
		return nil, err
	}
	view := estate.Explain(workspace, cmp.Or(r.URL.Query().Get(viewsv1alpha1.LimitsStage), stage), estate.Footprints())
	view.Namespace = key.Namespace
	return view, nil
}
