package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// MemberRights are those that joining gives a hub across a member.
var MemberRights = sync.OnceValue(func() (rules []rbacv1.PolicyRule) {
	// The manifest is part of the program, and every join reads it.
	objects, _ := memberObjects("any")
	for _, object := range objects {
		var role rbacv1.ClusterRole
		if object.GetLabels()[sealiftv1alpha1.AggregateToHubLabel] != "" && runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role) == nil {
			rules = append(rules, role.Rules...)
		}
	}
	return rules
})

// Rights puts rules of one verb and one resource each into words: the first few resources, with their verbs.
func Rights(rules []rbacv1.PolicyRule) string {
	const most = 4
	verbs := map[string][]string{}
	for _, rule := range rules {
		resource := schema.GroupResource{Group: rule.APIGroups[0], Resource: rule.Resources[0]}.String()
		verbs[resource] = append(verbs[resource], rule.Verbs[0])
	}
	var phrases []string
	for _, resource := range slices.Sorted(maps.Keys(verbs)) {
		phrases = append(phrases, strings.Join(slices.Sorted(slices.Values(verbs[resource])), ", ")+" "+resource)
	}
	if len(phrases) > most {
		phrases = append(phrases[:most], fmt.Sprintf("and so on, for %d more resources", len(phrases)-most))
	}
	return strings.Join(phrases, "; ")
}
