package limits

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

func TestEveryPriceOfACatalogIsChecked(t *testing.T) {
	prices := map[string]sealiftv1alpha1.Price{"free": "0", "plain": "0.10", "signed": "$0.10"}
	spec := sealiftv1alpha1.InstanceCatalogSpec{AsOf: "2026-12-01", ControlPlaneHourlyUSD: prices, InstanceTypes: []sealiftv1alpha1.InstanceType{{Name: "small", HourlyUSD: prices}}}
	var blamed []string
	for _, err := range CheckCatalog(spec) {
		blamed = append(blamed, err.Field)
	}
	if diff := cmp.Diff([]string{"spec.controlPlaneHourlyUSD.signed", "spec.instanceTypes[0].hourlyUSD.signed"}, blamed); diff != "" {
		t.Errorf("the fields that are refused (-want +got):\n%s", diff)
	}
}
