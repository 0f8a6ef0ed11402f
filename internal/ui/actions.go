package ui

import (
	"context"
	"errors"
	"net/http"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// subject is a kind that a page can suspend, resume and delete.
type subject struct {
	resource schema.GroupResource
	blank    func() client.Object
}

var (
	jobSubject   = subject{schema.GroupResource{Group: workloadv1beta2.GroupName, Resource: "appwrappers"}, func() client.Object { return &workloadv1beta2.AppWrapper{} }}
	arraySubject = subject{schema.GroupResource{Group: sealiftv1alpha1.GroupName, Resource: "jobarrays"}, func() client.Object { return &sealiftv1alpha1.JobArray{} }}
)

// rights only spare the user a button that would fail. The hub judges each action itself.
type rights struct {
	Change bool `json:"change"`
	Delete bool `json:"delete"`
}

func (f *feed) jobRights(ctx context.Context) (rights, error) { return f.rightsTo(ctx, jobSubject) }

func (f *feed) arrayRights(ctx context.Context) (rights, error) { return f.rightsTo(ctx, arraySubject) }

func (f *feed) rightsTo(ctx context.Context, s subject) (rights, error) {
	may := func(verb string) (bool, error) {
		return f.may(ctx, authorizationv1.ResourceAttributes{Verb: verb, Group: s.resource.Group, Resource: s.resource.Resource, Namespace: f.namespace, Name: f.name})
	}
	change, changeErr := may("patch")
	remove, err := may("delete")
	return rights{Change: change, Delete: remove}, errors.Join(changeErr, err)
}

// act changes the object that the page shows, which it names by UID too, and never a later one of the same name.
func (s *Server) act(on subject) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
		defer cancel()
		object := on.blank()
		action := map[string]func() error{
			"suspend": func() error { return s.hub.SetSuspend(ctx, object, true) },
			"resume":  func() error { return s.hub.SetSuspend(ctx, object, false) },
			"delete":  func() error { return s.hub.Remove(ctx, object) },
		}[r.PathValue("action")]
		if action == nil {
			http.NotFound(w, r)
			return
		}
		err := s.hub.Get(ctx, client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, object)
		if err == nil && object.GetUID() != types.UID(r.URL.Query().Get("uid")) {
			err = errors.New("another job has taken that name since the page showed it, so nothing was changed")
		}
		if err == nil {
			err = action()
		}
		if err != nil {
			answer(w, http.StatusBadGateway, problemOf(err))
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}
