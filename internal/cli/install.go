package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/chart"
	"sealift.dev/sealift/internal/check"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/local"
)

type installFlags struct {
	files, settings     []string
	image, join         string
	reset, dryRun, wait bool
	timeout             time.Duration
}

func (a *app) install() *cobra.Command {
	var f installFlags
	command := &cobra.Command{
		Use:   "install",
		Short: "Make a cluster a hub, or upgrade one",
		Long: "Make a cluster a hub, or upgrade one in place. It installs the Helm chart's objects, with the chart's values,\n" +
			"and keeps the values of the last install. It changes nothing unless the cluster would take all of it,\n" +
			"and ends by calling the webhooks and the views through the API server.",
		Example: "  sealift install --context prod --image registry.example.com/sealift:v1.0.0 --join home\n  sealift install --set hub.hostNetwork=true --set hub.port=9443",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if problems := validation.IsDNS1123Label(f.join); f.join != "" && len(problems) > 0 {
				return fmt.Errorf("--join %s: %s", f.join, problems[0])
			} else if f.join != "" && !f.wait {
				return errors.New("--join needs a running hub, so it cannot go with --wait=false")
			}
			cluster, config, err := a.installable()
			if err != nil {
				return err
			}
			ctx, cancel := within(command.Context(), f.timeout)
			defer cancel()
			release, values, err := a.planInstall(ctx, cluster, &f)
			if err != nil {
				return fmt.Errorf("nothing was changed on %s: %w", config.Host, err)
			}
			if f.dryRun {
				a.tell("%s would take these %d objects. Nothing was changed.", config.Host, len(release))
				output := newOutput()
				*output.OutputFormat = "yaml"
				return printObjects(output, a.Out, release, false)
			}
			a.tell("Installing Sealift %s on %s...", version, config.Host)
			if err := release.Install(ctx, cluster, values); err != nil {
				return fmt.Errorf(`%w; "sealift install" goes on from there`, err)
			}
			return a.finishInstall(ctx, cluster, &f)
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&f.files, "values", "f", nil, "a file of the chart's values, or - for stdin; may be repeated")
	flags.StringArrayVar(&f.settings, "set", nil, "one of the chart's values, as PATH=VALUE; may be repeated")
	flags.StringVar(&f.image, "image", "", "the hub's image, as REPOSITORY or REPOSITORY:TAG; the tag is this program's version if absent")
	flags.StringVar(&f.join, "join", "", "also make this cluster a member, under this name")
	flags.BoolVar(&f.reset, "reset-values", false, "start from the chart's values, and not from those of the last install")
	flags.BoolVar(&f.dryRun, "dry-run", false, "make every check, print the objects, and change nothing")
	flags.BoolVar(&f.wait, "wait", true, "wait until the hub answers")
	flags.DurationVar(&f.timeout, "timeout", 5*time.Minute, "give up after this long; 0 waits for ever")
	return command
}

// installable refuses the local fleet's hub, which "sealift up" looks after.
func (a *app) installable() (*install.Cluster, *rest.Config, error) {
	cluster, config, err := a.administer()
	if errors.Is(err, local.ErrNotRunning) {
		err = errors.New("there is no cluster to use; name one with --kubeconfig or --context")
	}
	if home, homeErr := local.FindHome(); err == nil && homeErr == nil && home.IsHub(config) {
		err = errors.New(`that is the local fleet's hub, which "sealift up" and "sealift down" look after; name a cluster with --kubeconfig or --context`)
	}
	return cluster, config, err
}

func (a *app) planInstall(ctx context.Context, cluster *install.Cluster, f *installFlags) (release install.Release, values chart.Values, err error) {
	if err = cluster.CanBeHub(ctx); err == nil && !f.reset {
		values, err = install.StoredValues(ctx, cluster)
	}
	if err == nil {
		values, err = a.addValues(values, f)
	}
	if err == nil {
		release, err = install.Render(ctx, cluster, version, values)
	}
	if err == nil {
		err = release.Rehearse(ctx, cluster)
	}
	return release, values, err
}

func (a *app) addValues(values chart.Values, f *installFlags) (chart.Values, error) {
	for _, file := range f.files {
		name, text, err := a.readFile(file)
		if err != nil {
			return nil, err
		}
		if values, err = values.Merge(name, text); err != nil {
			return nil, err
		}
	}
	settings := f.settings
	if repository, tag := f.image, ""; f.image != "" {
		if colon := strings.LastIndex(f.image, ":"); colon > strings.LastIndex(f.image, "/") {
			repository, tag = f.image[:colon], f.image[colon+1:]
		}
		settings = append(settings, "image.repository="+repository, "image.tag="+tag)
	}
	for _, setting := range settings {
		var err error
		if values, err = values.Set(setting); err != nil {
			return nil, fmt.Errorf("--set %w", err)
		}
	}
	return values, nil
}

func (a *app) finishInstall(ctx context.Context, cluster *install.Cluster, f *installFlags) error {
	var beside install.Beside
	if err := beside.Detect(ctx, cluster); err != nil {
		return err
	}
	for _, note := range beside.Notes() {
		a.tell("Note: %s.", note)
	}
	if !f.wait {
		say(a.Out, `Sealift is installed. "sealift check" tells when the hub answers.`)
		return nil
	}
	if err := a.awaitHub(ctx, cluster); err != nil {
		return err
	}
	say(a.Out, "Sealift is installed, and the API server reaches its webhooks and views.")
	if f.join == "" {
		return nil
	}
	h, err := a.connect()
	if err != nil {
		return err
	}
	again := h.Get(ctx, client.ObjectKey{Name: f.join}, &sealiftv1alpha1.MemberCluster{}) == nil
	return a.runJoin(ctx, h, &joinFlags{self: true, refresh: again}, f.join)
}

// awaitHub waits for the new pods too, since those of the last release answer until then.
func (a *app) awaitHub(ctx context.Context, cluster *install.Cluster) error {
	a.tell("Waiting for the hub...")
	var last check.Finding
	err := wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		for _, probe := range []func(context.Context, *install.Cluster) check.Finding{check.Rollout, check.Webhooks, check.Views} {
			if finding := probe(ctx, cluster); finding.Result != check.OK {
				if ctx.Err() == nil {
					if finding.Result == check.Failed && finding.Check == "pods" && finding.Detail != last.Detail {
						a.tell("  %s", finding.Detail)
					}
					last = finding
				}
				return false, nil
			}
		}
		return true, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the hub is installed, but does not answer (%s: %s)\nfix: %s", last.Check, last.Detail, last.Fix)
	}
	return err
}
