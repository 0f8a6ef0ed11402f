package views

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/launch"
	"sealift.dev/sealift/internal/member"
)

func (s *server) gpuModels(r *http.Request) (runtime.Object, error) {
	found := sets.New[viewsv1alpha1.GPUModel]()
	add := func(nodeLabels map[string]string) {
		for _, label := range launch.ModelLabels {
			if value := nodeLabels[label]; value != "" {
				found.Insert(viewsv1alpha1.GPUModel{Label: label, Value: value})
			}
		}
	}
	for _, cluster := range s.Clusters(r.Context()) {
		for _, pool := range cluster.Spec.Pools {
			add(pool.Labels)
		}
		if link := s.Members.State(cluster.Name).Link; link != nil {
			for _, node := range member.Typed[*corev1.Node](link.Nodes.GetStore().List()) {
				add(node.Labels)
			}
		} else if meta.IsStatusConditionTrue(cluster.Status.Conditions, sealiftv1alpha1.MemberReady) {
			return nil, errors.New("the hub is connecting to member " + cluster.Name)
		}
	}
	var catalogs sealiftv1alpha1.InstanceCatalogList
	err := s.Cache.List(r.Context(), &catalogs, client.UnsafeDisableDeepCopy)
	for _, catalog := range catalogs.Items {
		for _, listed := range catalog.Spec.InstanceTypes {
			add(listed.Labels)
		}
	}
	list := &viewsv1alpha1.GPUModelList{Items: found.UnsortedList()}
	slices.SortFunc(list.Items, func(a, b viewsv1alpha1.GPUModel) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Label, b.Label))
	})
	return list, err
}
