package task

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	"sealift.dev/sealift/internal/plans"
)

// Outputs are a resource's, as its user gets them.
type Outputs struct {
	All map[string][]byte
	// Shown are those that are not sensitive. Names has all, with the user-facing ones first.
	Shown map[string]string
	Names []string
}

// Outputs keeps those that the plan lists or, if it lists none, all.
func (t *Task) Outputs() Outputs {
	outputs, listed := Outputs{All: map[string][]byte{}}, slices.Clone(cmp.Or(t.Order.Pinned, t.Order.Plan, &plans.Spec{}).Outputs)
	if len(listed) == 0 {
		for _, name := range slices.Sorted(maps.Keys(t.Report.Outputs)) {
			listed = append(listed, cloudv2beta1.Output{Name: name})
		}
	}
	for _, first := range []bool{true, false} {
		for _, wanted := range listed {
			output, given := t.Report.Outputs[wanted.Name]
			if !given || wanted.UserFacing != first {
				continue
			}
			text := plans.Text(output.Value)
			if outputs.All[wanted.Name], outputs.Names = []byte(text), append(outputs.Names, wanted.Name); !output.Sensitive && !wanted.Sensitive {
				outputs.Shown = labels.Merge(outputs.Shown, labels.Set{wanted.Name: text})
			}
		}
	}
	return outputs
}
