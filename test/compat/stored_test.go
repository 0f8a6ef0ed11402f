package compat

import (
	"reflect"
	"testing"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/provision"
	"sealift.dev/sealift/internal/task"
	"sealift.dev/sealift/internal/usage"
)

// TestStored covers the JSON that no schema describes: in annotations, ConfigMaps, Secrets and a fleet's folder. A saved fleet has only some of its fields.
func TestStored(t *testing.T) {
	surface := newPart()
	for name, value := range map[string]any{
		"plan": sealiftv1alpha1.Plan{}, "grant": sealiftv1alpha1.Grant{}, "eviction": sealiftv1alpha1.Eviction{}, "needs": sealiftv1alpha1.Needs{},
		"attempt": sealiftv1alpha1.Attempt{}, "move": sealiftv1alpha1.Move{}, "dependency": sealiftv1alpha1.Dependency{}, "placed": sealiftv1alpha1.Placed{},
		"replicas": sealiftv1alpha1.Replicas{}, "schedule": sealiftv1alpha1.Schedule{}, "report": sealiftv1alpha1.Report{},
		"order": sealiftv1alpha1.Order{}, "machines": sealiftv1alpha1.Machines{}, "reservation": limits.Reservation{}, "setbacks": provision.Setbacks{},
		"usage": usage.Books{}, "task-order": task.Order{}, "task-report": task.Report{}, "fleet": fleet.Fleet{},
	} {
		describeType(surface.at(name), reflect.TypeOf(value))
	}
	guard(t, "stored.txt", surface)
}
