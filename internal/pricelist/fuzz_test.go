package pricelist

import (
	"strings"
	"testing"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/test/saved"
)

// FuzzList wants a list that is taken to make a sound catalog, and the same one from each way to save the file.
func FuzzList(f *testing.F) {
	f.Add("instanceType,region,cpu,memory,gpus,hourlyUSD\nbig,eu,96,1152Gi,8,32.7726\nsmall,us,0.5,512 MiB,,N/A\n", "")
	f.Add("sep=;\nPrices\nName;vCPU;RAM (GB);GPU model;GPUs;Price/hr\nbig;96;1.152,0;MI300;8x;32,77 $\nTotal;;;;;1\n", "eu")
	f.Add(`{"Items": [{"name": "big", "memoryMb": 1e6, "pricing": {"eu": {"linux": {"ondemand": "3e1"}}, "us": 2}}]}`, "")
	f.Add("name,price,memory\na,1,9e9\n", "eu")
	f.Fuzz(func(t *testing.T, text, region string) {
		list, err := Read("list", []byte(text), region)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "list:") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if errs := limits.CheckCatalog(sealiftv1alpha1.InstanceCatalogSpec{Cloud: "local", Source: "list", AsOf: "2026-12-01", InstanceTypes: list.Types}); len(errs) > 0 {
			t.Fatalf("the catalog is unsound: %v", errs)
		}
		for i, it := range list.Types {
			if it.Name == "" || (i > 0 && it.Name <= list.Types[i-1].Name) || it.Capacity.Memory().Sign() < 0 {
				t.Fatalf("took %+v", it)
			}
			for where, price := range it.HourlyUSD {
				if again, err := readPrice(string(price)); err != nil || again <= 0 || again.Decimal() != string(price) || (region != "" && where != region) {
					t.Errorf("%s costs %s in %s, which reads back as %s, %v", it.Name, price, where, again, err)
				}
			}
		}
		for name, form := range saved.Forms(text) {
			if got, want := read(form, region), read(text, region); got != want {
				t.Errorf("with %s: got %q, want %q", name, got, want)
			}
		}
	})
}
