// Package cli is the sealift command. Data goes to stdout, and progress to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"sealift.dev/sealift/internal/local"
)

// app is what every command shares.
type app struct {
	genericiooptions.IOStreams

	flags *genericclioptions.ConfigFlags
	// home is the local fleet's folder, once that fleet's hub is the one in use.
	home local.Home
}

func newApp() *app {
	return &app{IOStreams: genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}, flags: genericclioptions.NewConfigFlags(true)}
}

// Commands gives the tree of commands, which their reference is written from.
func Commands() *cobra.Command { return newApp().root() }

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := newApp()
	root := a.root()
	fitToKubectl(root)
	err := root.ExecuteContext(ctx)
	exit, own := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case own && exit.cause == nil:
		return exit.code
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return 130
	}
	for line := range strings.Lines(explain(err) + a.fullDisk()) {
		a.tell("error: %s", strings.TrimSuffix(line, "\n"))
	}
	return max(exit.code, 1)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "sealift",
		Short: "Run distributed GPU jobs whole, on whichever cluster has room",
		Long: "Sealift runs a distributed job whole, on the Kubernetes cluster where all its pods fit.\n\n" +
			"The hub is the one named by --kubeconfig or --context, else by $KUBECONFIG, else a running\n" +
			"local fleet, else the default kubeconfig. kubectl's connection flags all apply: see \"sealift options\".",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		forms := map[string]string{"int": "a whole number, such as 2", "duration": "a duration with its unit, such as 90s or 10m", "bool": "true or false"}
		if bad, isValue := errors.AsType[*pflag.InvalidValueError](err); isValue {
			if form := forms[strings.TrimRight(bad.GetFlag().Value.Type(), "0123456789")]; form != "" {
				return badFlag(bad.GetFlag().Name, bad.GetValue(), "must be "+form)
			}
		}
		return fmt.Errorf(`%w; see "%s --help"`, err, command.CommandPath())
	})
	a.addConnectionFlags(root)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Jobs:", []*cobra.Command{a.run(), a.submit(), a.list(), a.describe(), a.why(), a.logs(), a.exec(), a.portForward(), a.wait(), a.suspend(), a.resume(), a.rerun(), a.delete()}},
		{"The fleet:", []*cobra.Command{a.ui(), a.member(), a.queue(), a.usage(), a.policy(), a.catalog(), a.simulate()}},
		{"Operating a hub:", []*cobra.Command{a.install(), a.uninstall(), a.check(), a.hub()}},
		{"Cloud resources:", []*cobra.Command{a.resource(), a.plan(), a.runner(nil)}},
		{"The local fleet:", []*cobra.Command{a.up(), a.down(), a.local()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.version())
	return root
}

// parent is a command that only holds others.
func parent(name, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	command.AddCommand(children...)
	return command
}

// takes checks the number of arguments, and says what they are. A most of -1 is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		return nil
	}
}
