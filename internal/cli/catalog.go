package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/pricelist"
)

// largestCatalog leaves room below what an API server stores.
const largestCatalog = 1 << 20

type importFlags struct {
	file, name, region string
	spec               sealiftv1alpha1.InstanceCatalogSpec
	fee                string
	dryRun             bool
}

func (a *app) catalog() *cobra.Command {
	var f importFlags
	output := newOutput()
	command := &cobra.Command{
		Use:   "import FILE --cloud CLOUD",
		Short: "Make an InstanceCatalog from a price list",
		Long: "Make an InstanceCatalog from a price list, in place of any of that name.\n\n" +
			"The list is CSV or JSON, with an instance type and its price an hour in US dollars on each row. The region,\n" +
			"vCPUs, memory and GPUs are read too. Columns are found by their usual headings, and others are passed over.",
		Example: "  sealift catalog import examples/prices.csv --cloud local --source fictional --as-of 2026-12-01",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.file = args[0]
			}
			catalog, err := a.readCatalog(f)
			if err = cmp.Or(err, output.check()); err != nil {
				return err
			}
			done := "would be imported"
			if !f.dryRun {
				done, err = "imported", a.storeCatalog(command.Context(), catalog)
			}
			switch {
			case err != nil:
				return err
			case !output.isTable():
				return printObjects(output, a.Out, []client.Object{catalog}, true)
			}
			say(a.Out, "catalog %s %s: %d instance types; its prices are estimates, from %s, as of %s", catalog.Name, done, len(catalog.Spec.InstanceTypes), catalog.Spec.Source, catalog.Spec.AsOf)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.file, "filename", "f", "", "the list, or - for stdin")
	flags.StringVar(&f.spec.Cloud, "cloud", "", "the cloud, such as aws, azure, gcp or local")
	flags.StringVar(&f.region, "region", "", "import only this region; needed for a list that names none")
	flags.StringVar(&f.name, "name", "", "the catalog's name; CLOUD, or CLOUD-REGION, if absent")
	flags.StringVar(&f.spec.Source, "source", "", "where the prices come from; the file's name if absent")
	flags.StringVar(&f.spec.AsOf, "as-of", "", "the day on which they held, as 2026-12-01; the day that the file was saved if absent")
	flags.StringVar(&f.fee, "control-plane-hourly", "", "what a managed control plane costs an hour in each of its regions")
	flags.BoolVar(&f.dryRun, "dry-run", false, "read the list, and store nothing; it needs no hub")
	_ = command.MarkFlagRequired("cloud") // The flag exists.
	output.add(command)
	return parent("catalog", "Tell the hub what instance types there are, and what they cost", command)
}

func (a *app) readCatalog(f importFlags) (*sealiftv1alpha1.InstanceCatalog, error) {
	if f.file == "" {
		return nil, errors.New("name the price list, or - for stdin")
	}
	name, data, err := a.readTable(f.file)
	if err != nil {
		return nil, err
	}
	list, err := pricelist.Read(name, data, f.region)
	if err != nil {
		return nil, err
	}
	saved := time.Now()
	if info, err := os.Stat(f.file); err == nil && info.Mode().IsRegular() {
		saved = info.ModTime()
	}
	spec := f.spec
	spec.InstanceTypes, spec.Source, spec.AsOf = list.Types, cmp.Or(spec.Source, filepath.Base(name)), cmp.Or(spec.AsOf, saved.Format(time.DateOnly))
	if _, err := time.Parse(time.DateOnly, spec.AsOf); err != nil {
		return nil, fmt.Errorf("--as-of is %q, and must be a day such as 2026-12-01", spec.AsOf)
	}
	if _, ok := limits.ParseMoney(f.fee); f.fee != "" && !ok {
		return nil, fmt.Errorf("--control-plane-hourly is %q, and must be US dollars such as 0.10", f.fee)
	}
	fees, unsized := map[string]sealiftv1alpha1.Price{}, 0
	for _, t := range list.Types {
		for region := range t.HourlyUSD {
			fees[region] = sealiftv1alpha1.Price(f.fee)
		}
		if t.Capacity.Cpu().IsZero() || t.Capacity.Memory().IsZero() {
			unsized++
		}
	}
	if f.fee != "" {
		spec.ControlPlaneHourlyUSD = fees
	}
	if text, _ := json.Marshal(spec); len(text) > largestCatalog {
		return nil, fmt.Errorf("%s makes a catalog of %d KiB, and one holds %d; import a region at a time with --region", name, len(text)>>10, largestCatalog>>10)
	}
	for _, note := range []struct {
		count int
		text  string
	}{{list.OtherTerms, "Rows left out as not on demand, or not shared Linux"}, {list.Unpriced, "Rows with no instance type or no price, which stays unknown"}, {unsized, "Types with no CPU or no memory given"}} {
		if note.count > 0 {
			a.tell("%s: %d.", note.text, note.count)
		}
	}
	if list.Warning != "" {
		a.tell("%s", list.Warning)
	}
	return &sealiftv1alpha1.InstanceCatalog{ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(f.name, strings.ToLower(strings.TrimSuffix(spec.Cloud+"-"+f.region, "-")))}, Spec: spec}, nil
}

func (a *app) storeCatalog(ctx context.Context, catalog *sealiftv1alpha1.InstanceCatalog) error {
	h, err := a.connect()
	if err != nil {
		return err
	}
	spec := catalog.Spec
	_, err = controllerutil.CreateOrUpdate(ctx, h, catalog, func() error {
		catalog.Spec = spec
		return nil
	})
	return err
}
