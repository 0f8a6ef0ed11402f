package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sealift.dev/sealift/internal/check"
)

func (a *app) check() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "check",
		Short: "Diagnose the hub and each member",
		Long:  "Diagnose the hub and each member, and give the fix for whatever is wrong. It changes nothing,\nand exits with 1 if a check has failed.",
		Args:  takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			hub, _, err := a.administer()
			if err != nil {
				return err
			}
			findings := check.All(command.Context(), hub, version)
			report := struct {
				Findings []check.Finding `json:"findings"`
			}{findings}
			if err := a.printValue(format, report, func() error { return a.printFindings(findings) }); err != nil {
				return err
			}
			if failed := slices.DeleteFunc(findings, func(f check.Finding) bool { return f.Result != check.Failed }); len(failed) > 0 {
				return fmt.Errorf("%d of the checks failed", len(failed))
			}
			return nil
		},
	}
	addFormatFlag(command, &format)
	return command
}

func (a *app) printFindings(findings []check.Finding) error {
	t := table{{"CLUSTER", "CHECK", "RESULT", "DETAIL"}}
	for _, f := range findings {
		if t.add(cmp.Or(f.Member, "(hub)"), f.Check, f.Result, f.Detail); f.Fix != "" {
			t = append(t, []string{"", "", "", "fix: " + printable(f.Fix)})
		}
	}
	return t.print(a.Out, "", 0, len(t[0]))
}
