package limits

import (
	"maps"
	"regexp"
	"slices"
	"time"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// CheckPolicy refuses the numbers that the API server would, for a policy that is read from a file.
func CheckPolicy(spec cloudv2beta1.ProvisioningPolicySpec) field.ErrorList {
	path, own := field.NewPath("spec", "clusterLimits"), spec.ClusterLimits
	each := path.Child("perCluster")
	errs := slices.Concat(
		notNegative(own.PerWorkspace.MaxClusters, path.Child("perWorkspace", "maxClusters")),
		notNegative(own.PerCluster.CostPerMonth, each.Child("costPerMonth")), notNegative(own.PerCluster.TotalNodes, each.Child("totalNodes")),
	)
	for i, allowed := range own.PerCluster.AllowedInstanceTypes {
		errs = append(errs, notNegative(allowed.MaxNodes, each.Child("allowedInstanceTypes").Index(i).Child("maxNodes"))...)
	}
	if spec.Cloud == "" {
		errs = append(errs, field.Required(field.NewPath("spec", "cloud"), ""))
	}
	return errs
}

func notNegative[T int32 | int64](number *T, path *field.Path) field.ErrorList {
	return apivalidation.ValidateNonnegativeField(int64(ptr.Deref(number, 0)), path)
}

var price = regexp.MustCompile(`^[0-9]{1,5}(\.[0-9]{1,6})?$`)

// CheckCatalog does the same for a catalog's day and prices.
func CheckCatalog(spec sealiftv1alpha1.InstanceCatalogSpec) (errs field.ErrorList) {
	if _, err := time.Parse(time.DateOnly, spec.AsOf); err != nil {
		errs = append(errs, field.Invalid(field.NewPath("spec", "asOf"), spec.AsOf, "must be a day such as 2026-12-01"))
	}
	errs = append(errs, checkPrices(spec.ControlPlaneHourlyUSD, field.NewPath("spec", "controlPlaneHourlyUSD"))...)
	for i, listed := range spec.InstanceTypes {
		errs = append(errs, checkPrices(listed.HourlyUSD, field.NewPath("spec", "instanceTypes").Index(i).Child("hourlyUSD"))...)
	}
	return errs
}

func checkPrices(byRegion map[string]sealiftv1alpha1.Price, path *field.Path) (errs field.ErrorList) {
	for _, region := range slices.Sorted(maps.Keys(byRegion)) {
		if text := string(byRegion[region]); !price.MatchString(text) {
			errs = append(errs, field.Invalid(path.Child(region), text, "must be US dollars with up to six decimals"))
		}
	}
	return errs
}
