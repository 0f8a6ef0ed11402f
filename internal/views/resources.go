package views

import (
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/task"
)

func (s *server) resourceLog(r *http.Request) (runtime.Object, error) {
	var resource sealiftv1alpha1.CloudResource
	if err := s.Live.Get(r.Context(), keyOf(r), &resource); err != nil {
		return nil, err
	}
	t, err := s.Task(r.Context(), resource.UID)
	if err != nil {
		return nil, err
	}
	return &viewsv1alpha1.ResourceLog{
		ObjectMeta: metav1.ObjectMeta{Namespace: resource.Namespace, Name: resource.Name, UID: resource.UID},
		Lines:      append([]string{}, t.Report.Log...), Dropped: t.Report.Dropped,
		Busy: resource.Status.Status == "" || (t.Order.Plan != nil && t.Next(time.Now()) != task.Nothing),
	}, nil
}
