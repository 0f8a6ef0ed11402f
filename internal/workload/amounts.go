package workload

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"sealift.dev/sealift/internal/document"
)

// amountFields hold a quantity, or a map of them, in a pod's spec.
var amountFields = []string{"requests", "limits", "overhead", "sizeLimit", "divisor"}

// ParseAmount reads a quantity that a pod could ask for.
func ParseAmount(text string) (resource.Quantity, error) {
	if !document.IsEndless(text) {
		if amount, err := resource.ParseQuantity(text); err == nil && amount.Sign() >= 0 && amount.Cmp(resource.MustParse("1P")) <= 0 {
			return amount, nil
		}
	}
	return resource.Quantity{}, errors.New("must be a quantity from 0 to 1P, such as 8, 500m or 16Gi")
}

// endlessAmount finds an endless quantity in a manifest, before anything decodes it. It is empty if there is none.
func endlessAmount(value any, isAmount bool) string {
	switch value := value.(type) {
	case string:
		if isAmount && document.IsEndless(value) {
			return value
		}
	case []any:
		for _, item := range value {
			if found := endlessAmount(item, false); found != "" {
				return found
			}
		}
	case map[string]any:
		for name, field := range value {
			// Go decodes a field's name in any letter case.
			named := slices.ContainsFunc(amountFields, func(known string) bool { return strings.EqualFold(known, name) })
			if found := endlessAmount(field, isAmount || named); found != "" {
				return found
			}
		}
	}
	return ""
}
