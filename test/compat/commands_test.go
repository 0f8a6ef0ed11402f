package compat

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sealift.dev/sealift/internal/cli"
	"sealift.dev/sealift/test/testfleet"
)

func TestCommands(t *testing.T) {
	guard(t, "commands.txt", describeCommands(commands(t)))
}

// commands has the same defaults on every machine.
func commands(t *testing.T) *cobra.Command {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "KUBE") || name == "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", "/HOME")
	root := cli.Commands()
	root.InitDefaultCompletionCmd()
	return root
}

func describeCommands(root *cobra.Command) *part {
	surface := newPart()
	describeCommand(surface.at(root.Name()), root)
	return surface
}

// describeCommand leaves out the hidden commands, by which a fleet runs its own program.
func describeCommand(p *part, command *cobra.Command) {
	p.note("alias", command.Aliases...)
	for count := range 4 {
		if command.ValidateArgs(make([]string, count)) == nil {
			p.note("arguments", strconv.Itoa(count))
		}
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		f := p.at("--" + flag.Name)
		f.note("type", flag.Value.Type())
		f.note("default", flag.DefValue)
		f.note("alone", flag.NoOptDefVal)
		f.note("alias", flag.Shorthand)
		f.note("required", flag.Annotations[cobra.BashCompOneRequiredFlag]...)
		f.mark("inherited", command.PersistentFlags().Lookup(flag.Name) != nil)
	})
	for _, child := range command.Commands() {
		if !child.Hidden {
			describeCommand(p.at(child.Name()), child)
		}
	}
}

func TestTheCommandGuardTellsBreaksFromAdditions(t *testing.T) {
	old := parsePart(describeCommands(commands(t)).text(""))
	for name, c := range map[string]struct {
		change func(list *cobra.Command)
		want   string
	}{
		"a new flag":         {func(c *cobra.Command) { c.Flags().Bool("colour", false, "") }, ""},
		"a new command":      {func(c *cobra.Command) { c.Root().AddCommand(&cobra.Command{Use: "dance"}) }, ""},
		"a new short form":   {func(c *cobra.Command) { c.Flag("propagated").Shorthand = "P" }, ""},
		"a removed command":  {func(c *cobra.Command) { c.Root().RemoveCommand(c) }, "sealift list: removed"},
		"a removed flag":     {func(c *cobra.Command) { c.ResetFlags() }, "sealift list --output: removed"},
		"a removed alias":    {func(c *cobra.Command) { c.Aliases = nil }, "sealift list: alias was [ls get"},
		"another short form": {func(c *cobra.Command) { c.Flag("output").Shorthand = "O" }, "--output: alias was [o], and is [O]"},
		"another default":    {func(c *cobra.Command) { c.Flag("output").DefValue = "wide" }, "--output: default was [], and is [wide]"},
		"another type":       {func(c *cobra.Command) { c.Flag("output").Value = c.Flag("propagated").Value }, "--output: type was [string], and is [bool]"},
		"fewer arguments":    {func(c *cobra.Command) { c.Args = cobra.MaximumNArgs(1) }, "arguments was [0 1 2 3], and is [0 1]"},
		"a new required flag": {func(c *cobra.Command) {
			c.Flags().Bool("colour", false, "")
			testfleet.Check(t, c.MarkFlagRequired("colour"))
		}, "sealift list --colour: new, and required"},
	} {
		t.Run(name, func(t *testing.T) {
			root := commands(t)
			list, _, err := root.Find([]string{"list"})
			testfleet.Check(t, err)
			c.change(list)
			expect(t, breaks("", old, describeCommands(root)), c.want)
		})
	}
}
