package cli

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
)

// askView is for the requests to a view that a plain Get cannot make.
func askView(ctx context.Context, request *rest.Request, view runtime.Object) error {
	answer := request.AbsPath("apis", viewsv1alpha1.GroupVersion.String()).Do(ctx)
	if err := answer.Error(); err != nil {
		return err
	}
	body, _ := answer.Raw()
	return json.Unmarshal(body, view)
}

func (h *hub) gang(ctx context.Context, name string) (*viewsv1alpha1.Gang, error) {
	if strings.Contains(name, "/") {
		return nil, noJobError(h.key(name))
	}
	view := &viewsv1alpha1.Gang{}
	return view, missing(h.key(name), h.Get(ctx, h.key(name), view))
}

func (h *hub) foresee(ctx context.Context, job *workloadv1beta2.AppWrapper) (*viewsv1alpha1.Gang, error) {
	view := &viewsv1alpha1.Gang{}
	body, err := json.Marshal(job)
	if err == nil {
		err = askView(ctx, h.raw.Post().Namespace(job.Namespace).Resource(viewsv1alpha1.GangResource).Body(body), view)
	}
	return view, err
}
