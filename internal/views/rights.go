package views

import (
	"context"

	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

func (s *server) may(ctx context.Context, right authorizer.AttributesRecord) bool {
	asker, known := request.UserFrom(ctx)
	if !known {
		return false
	}
	right.User, right.ResourceRequest = asker, true
	decision, _, _ := s.authz.Authorize(ctx, right)
	return decision == authorizer.DecisionAllow
}

// mayRead reports whether the user who asks may read another job, and so be told its name.
func (s *server) mayRead(ctx context.Context, job client.ObjectKey) bool {
	return s.may(ctx, authorizer.AttributesRecord{Verb: "get", APIGroup: workloadv1beta2.GroupName, Resource: "appwrappers", Namespace: job.Namespace, Name: job.Name})
}
