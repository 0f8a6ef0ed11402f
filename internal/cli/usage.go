package cli

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/usage"
)

func (a *app) usage() *cobra.Command {
	var by, since, until, format string
	var everywhere bool
	command := &cobra.Command{
		Use:   "usage",
		Short: "Add up the GPU-hours, CPU-hours and estimated dollars that jobs have held",
		Long: "Add up the GPU-hours, CPU-hours and estimated dollars that jobs have held, deleted jobs too.\n\n" +
			"It covers the whole fleet if you may see that, and otherwise, or with --namespace, one namespace.",
		Example: "  sealift usage --by user --since 7d\n  sealift usage --by namespace --since 2026-11-01 --until 2026-12-01 -o csv",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, args []string) error {
			from, sinceErr := parseMoment("since", since)
			to, untilErr := parseMoment("until", until)
			switch err := errors.Join(sinceErr, untilErr); {
			case err != nil:
				return err
			case usage.Groupings[by] == nil:
				return badFlag("by", by, "must be queue, namespace, user or member")
			case !slices.Contains([]string{"", "json", "yaml", "csv"}, format):
				return badFlag("output", format, "must be json, yaml or csv")
			case !to.IsZero() && !to.After(from):
				return badFlag("until", until, "must be after --since")
			}
			return a.withHub(func(ctx context.Context, h *hub, _ []string) error {
				var report viewsv1alpha1.UsageReport
				ask := func(request *rest.Request) error {
					for name, when := range map[string]time.Time{viewsv1alpha1.UsageSince: from, viewsv1alpha1.UsageUntil: to} {
						if !when.IsZero() {
							request.Param(name, when.Format(time.RFC3339))
						}
					}
					return askView(ctx, request.Resource(viewsv1alpha1.UsageResource).Param(viewsv1alpha1.UsageBy, by), &report)
				}
				var err error
				if everywhere || !h.chosen {
					err = ask(h.raw.Get())
				}
				if !everywhere && (h.chosen || apierrors.IsForbidden(err)) {
					if err = ask(h.raw.Get().Namespace(h.namespace)); err == nil && !h.chosen {
						a.tell("You may see only a namespace's usage. This is that of %s.", h.namespace)
					} else if apierrors.IsForbidden(err) && !h.chosen {
						err = fmt.Errorf("you may see neither the whole fleet's usage nor that of namespace %s; name one of yours with --namespace", h.namespace)
					}
				}
				if err != nil {
					return err
				}
				return a.printUsage(report, format)
			})(command, args)
		},
	}
	command.Flags().StringVar(&by, "by", "queue", "queue, namespace, user or member")
	command.Flags().StringVar(&since, "since", "", "from a day in UTC, a time in RFC 3339, or a while ago such as 12h or 7d; all that is kept if absent")
	command.Flags().StringVar(&until, "until", "", "up to such a moment, and not with it; now if absent")
	command.Flags().StringVarP(&format, "output", "o", "", "json, yaml or csv")
	command.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "cover the whole fleet, or fail")
	return command
}

// usageRow has one of the four names. Its dollars are null if any of it had no price.
type usageRow struct {
	Queue     string       `json:"queue,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
	User      string       `json:"user,omitempty"`
	Member    string       `json:"member,omitempty"`
	GPUHours  json.Number  `json:"gpu_hours"`
	CPUHours  json.Number  `json:"cpu_hours"`
	USD       *json.Number `json:"estimated_usd"`
}

func (a *app) printUsage(report viewsv1alpha1.UsageReport, format string) error {
	rows, lines, t := []usageRow{}, [][]string{{report.By, "gpu_hours", "cpu_hours", "estimated_usd"}}, table{{strings.ToUpper(report.By), "GPU-HOURS", "CPU-HOURS", "ESTIMATED USD"}}
	for _, item := range report.Items {
		cost, _ := limits.ParseMoney(item.PricedUSD)
		row, exact, shown := usageRow{GPUHours: json.Number(fmt.Sprintf("%.6f", item.GPUHours)), CPUHours: json.Number(fmt.Sprintf("%.6f", item.CPUHours))}, "unknown", "unknown"
		if rounded := fmt.Sprintf("%.2f", float64(cost)/float64(limits.Dollar)); !item.Unpriced {
			exact, shown = fmt.Sprintf("%d.%06d", cost/limits.Dollar, cost%limits.Dollar), rounded
			row.USD = new(json.Number(exact))
		} else if cost > 0 {
			shown = "unknown; at least " + rounded
		}
		*map[string]*string{"queue": &row.Queue, "namespace": &row.Namespace, "user": &row.User, "member": &row.Member}[report.By] = item.Name
		rows, lines = append(rows, row), append(lines, []string{inert(item.Name), row.GPUHours.String(), row.CPUHours.String(), exact})
		t.add(item.Name, fmt.Sprintf("%.4f", item.GPUHours), fmt.Sprintf("%.4f", item.CPUHours), shown)
	}
	if format == "csv" {
		return csv.NewWriter(a.Out).WriteAll(lines)
	}
	return a.printValue(format, rows, func() error { return t.print(a.Out, "", 0, len(t[0])) })
}

// inert keeps a spreadsheet from taking a name for a formula.
func inert(name string) string {
	if name = printable(name); strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}
