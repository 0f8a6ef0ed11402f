package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/module"
)

func (a *app) plan() *cobra.Command {
	var ref module.Ref
	var name, cloud, format string
	inspect := &cobra.Command{
		Use:   "inspect SOURCE",
		Short: "Read a module's variables and outputs, and print a plan to start from",
		Long: "Read a module's variables and outputs, and print a plan to start from. It runs none of the module, and needs no hub.\n\n" +
			"SOURCE is a git repository, fetched with your own git settings, or a folder. -o json or yaml prints the RevisionInfo in place of a plan.",
		Example: "  sealift plan inspect git::https://example.com/modules.git//bucket --revision v1.2.0 --cloud aws",
		Args:    takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			ref.Source = args[0]
			info, err := a.inspect(command.Context(), ref)
			if err != nil {
				return err
			}
			return a.printValue(format, info, func() error { return a.printValue("yaml", starter(info, name, cloud), nil) })
		},
	}
	inspect.Flags().StringVar(&ref.Revision, "revision", "", "a tag, branch or commit; the newest version if absent")
	inspect.Flags().StringVar(&name, "name", "", "the plan's name; that of the module's folder if absent")
	inspect.Flags().StringVar(&cloud, "cloud", sealiftv1alpha1.LocalProvider, "the plan's cloud")
	addFormatFlag(inspect, &format)
	return parent("plan", "Offer a Terraform module to the teams", inspect)
}

func (a *app) inspect(ctx context.Context, ref module.Ref) (info cloudv2beta1.RevisionInfo, err error) {
	if found, err := os.Stat(ref.Source); err == nil && found.IsDir() {
		dir, _ := filepath.Abs(ref.Source) // It exists.
		if info, err = module.Inspect(dir); err != nil {
			return info, fmt.Errorf("%s: %w", ref.Source, err)
		}
		a.tell("Read the folder as it is. A plan needs a git repository and a revision: check both below.")
		info.Source, info.Revision = "git::file://"+dir, cmp.Or(ref.Revision, "HEAD")
		return info, nil
	}
	if _, err := module.ParseSource(ref.Source); err != nil {
		return info, fmt.Errorf("there is no such folder, and a source %w", err)
	}
	scratch, err := os.MkdirTemp("", "sealift-inspect-")
	if err != nil {
		return info, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	modules := module.Fetcher{Cache: scratch, Env: os.Environ()}
	if ref.Revision == "" {
		versions, _ := modules.Versions(ctx, ref.Source, module.Credential{}) // Fetching says what is wrong.
		ref.Revision = append(versions, "HEAD")[0]
	}
	return modules.Inspect(ctx, ref, module.Credential{})
}

// starter leaves to users only what the module cannot do without.
func starter(info cloudv2beta1.RevisionInfo, name, cloud string) *cloudv2beta1.CloudResourcePlan {
	folder := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(strings.TrimSuffix(path.Base(info.Source), ".git")), "-"), "-")
	plan := &cloudv2beta1.CloudResourcePlan{ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(name, folder)}, Spec: cloudv2beta1.CloudResourcePlanSpec{
		Description: "The module " + folder, Cloud: cloud, Template: cloudv2beta1.Configuration{Source: info.Source, Revision: info.Revision},
		InputDefinitions: info.Variables, Outputs: info.Outputs,
	}}
	plan.SetGroupVersionKind(cloudv2beta1.GroupVersion.WithKind("CloudResourcePlan"))
	plan.Spec.Allocation.Type = cloudv2beta1.AllocateAll
	for _, input := range info.Variables {
		plan.Spec.Policies = append(plan.Spec.Policies, cloudv2beta1.PlanPolicy{Path: input.Name, Editable: input.Required})
	}
	return plan
}
