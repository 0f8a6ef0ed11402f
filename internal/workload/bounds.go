package workload

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/document"
)

// Limits on a gang. They are well above what clusters run.
const (
	MaxPods    = 100_000
	MaxPodSets = 64
)

// Limits on a new job. Parse does not hold a job to them, so one that was stored before they were set still runs.
const (
	MaxComponents = 256
	MaxDepth      = 100
	// MaxBytes takes a full ConfigMap and its job, and leaves a Work room below etcd's 1.5 MiB.
	MaxBytes = 1280 << 10
)

// CheckBounds decodes no component, so it is quick whatever they hold.
func CheckBounds(components []workloadv1beta2.AppWrapperComponent) field.ErrorList {
	root := field.NewPath("spec", "components")
	past := func(path *field.Path, format string, found, limit int) field.ErrorList {
		return field.ErrorList{field.Forbidden(path, fmt.Sprintf(format, found, limit))}
	}
	if len(components) > MaxComponents {
		return past(root, "the job has %d components; the limit is %d", len(components), MaxComponents)
	}
	size := 0
	for i, component := range components {
		if depth := document.Depth(component.Template.Raw); depth > MaxDepth {
			return past(root.Index(i).Child("template"), "it is nested %d levels deep; the limit is %d", depth, MaxDepth)
		}
		if len(component.DeclaredPodSets) > MaxPodSets {
			return past(root.Index(i).Child("podSets"), "it declares %d pod sets; the limit is %d", len(component.DeclaredPodSets), MaxPodSets)
		}
		// This is the form that an API server stores, however the file was laid out. Parse refuses what is no JSON.
		stored, _ := json.Marshal(json.RawMessage(component.Template.Raw))
		size += len(stored)
	}
	if size > MaxBytes {
		return past(root, "the components take %d KiB as JSON; the limit is %d KiB, so put large files in an image or a volume", (size+1023)>>10, MaxBytes>>10)
	}
	return nil
}
