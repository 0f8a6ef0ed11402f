package views

import (
	"cmp"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
)

func (s *server) memberUsage(r *http.Request) (runtime.Object, error) {
	var clusters sealiftv1alpha1.MemberClusterList
	if err := s.Cache.List(r.Context(), &clusters); err != nil {
		return nil, err
	}
	list := &viewsv1alpha1.MemberUsageList{Items: []viewsv1alpha1.MemberUsage{}}
	for _, cluster := range clusters.Items {
		usage := viewsv1alpha1.MemberUsage{ObjectMeta: metav1.ObjectMeta{Name: cluster.Name, Labels: cluster.Labels, CreationTimestamp: cluster.CreationTimestamp}}
		if link := s.Members.State(cluster.Name).Link; link != nil && s.Placer.Available(cluster.Name) {
			_, usage.Allocatable = link.Capacity()
			usage.Connected, usage.Requested = true, link.Requested()
		}
		list.Items = append(list.Items, usage)
	}
	slices.SortFunc(list.Items, func(a, b viewsv1alpha1.MemberUsage) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}
