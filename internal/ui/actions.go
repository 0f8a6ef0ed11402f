package ui

import (
	"context"
	"errors"
	"net/http"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// act changes the job that the page shows, which it names by UID too, and never a later one of the same name.
func (s *Server) act(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readTimeout)
	defer cancel()
	job := &workloadv1beta2.AppWrapper{}
	action := map[string]func() error{
		"suspend": func() error { return s.hub.SetSuspend(ctx, job, true) },
		"resume":  func() error { return s.hub.SetSuspend(ctx, job, false) },
		"delete":  func() error { return s.hub.Remove(ctx, job) },
	}[r.PathValue("action")]
	if action == nil {
		http.NotFound(w, r)
		return
	}
	err := s.hub.Get(ctx, client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, job)
	if err == nil && job.UID != types.UID(r.URL.Query().Get("uid")) {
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
