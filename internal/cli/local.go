package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"sealift.dev/sealift/internal/local"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/local/process"
)

// withHome finds the local fleet's folder before it runs a command.
func withHome(run func(ctx context.Context, home local.Home, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		quiet()
		home, err := local.FindHome()
		if err != nil {
			return err
		}
		return run(command.Context(), home, args)
	}
}

func (a *app) up() *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "up",
		Short: "Start the local fleet in the background",
		Long: "Start a hub and some members on this machine, and return when they can take work. They live in\n" +
			"$SEALIFT_HOME. With no file, this starts the fleet that was there before, or else a small built-in one.",
		Args: takes(0, 0),
		RunE: withHome(func(ctx context.Context, home local.Home, _ []string) error {
			var wanted *fleet.Fleet
			if file != "" {
				name, data, err := a.readFile(file)
				if err != nil {
					return err
				}
				if wanted, err = fleet.Parse(name, data); err != nil {
					return err
				}
			}
			began := time.Now()
			started, err := home.Up(ctx, wanted, func(line string) { a.tell("%s", line) })
			if err != nil {
				return err
			}
			var members []string
			for _, m := range started.Members {
				members = append(members, fmt.Sprintf("%s (%d nodes)", m.Name, len(m.AllNodes())))
			}
			a.tell("Ready after %.1fs: %s.\n%s", time.Since(began).Seconds(), strings.Join(members, ", "), standInNote)
			a.tell("For kubectl: export KUBECONFIG=%s", home.Kubeconfig())
			if other := os.Getenv("KUBECONFIG"); other != "" && other != home.Kubeconfig() {
				a.tell("Warning: KUBECONFIG is set to %s, so sealift's commands go there, and not to this fleet.", other)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&file, "fleet", "", "a YAML or JSON file that lists the members and their nodes")
	_ = command.MarkFlagFilename("fleet", "yaml", "yml", "json") // The flag exists.
	return command
}

func (a *app) down() *cobra.Command {
	var purge, yes bool
	command := &cobra.Command{
		Use:   "down",
		Short: "Stop the local fleet; its jobs and data stay",
		Args:  takes(0, 0),
		RunE: withHome(func(ctx context.Context, home local.Home, _ []string) error {
			if !home.Exists() {
				a.tell("There is no local fleet in %s.", home)
				return nil
			}
			if purge && !yes && !a.confirm(ctx, fmt.Sprintf("Delete the fleet in %s, with all its jobs and logs?", home)) {
				return errors.New("nothing was stopped or deleted; --yes skips the question")
			}
			if err := home.Down(ctx, purge); err != nil {
				return err
			}
			if purge {
				a.tell("The local fleet is stopped and deleted.")
			} else {
				a.tell(`The local fleet is stopped. "sealift up" brings it back with its jobs.`)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&purge, "purge", false, "delete its data too")
	addYesFlag(command, &yes)
	return command
}

func (a *app) local() *cobra.Command {
	return parent("local", "Look into the local fleet, and break parts of it", append(a.localPrograms(), a.ps(), a.failNode(),
		a.cut("cut", "Sever the hub's link to a member, which goes on running", `The hub's link to %s is cut. It notices within 30 s. "sealift local heal %[1]s" mends it.`, true),
		a.cut("heal", "Mend the hub's link to a member", "The hub's link to %s is back.", false),
	)...)
}

func (a *app) ps() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "ps",
		Short: "List the local fleet's processes",
		Args:  takes(0, 0),
		RunE: withHome(func(_ context.Context, home local.Home, _ []string) error {
			statuses, err := home.Processes()
			if err != nil {
				return err
			}
			t := table{{"NAME", "PID", "RESTARTS"}}
			for _, status := range statuses {
				t.add(status.Name, status.PID, status.Restarts)
			}
			return a.printValue(format, statuses, func() error { return t.print(a.Out, "", 0, len(t[0])) })
		}),
	}
	addFormatFlag(command, &format)
	return command
}

func (a *app) cut(verb, short, done string, cut bool) *cobra.Command {
	return &cobra.Command{Use: verb + " MEMBER", Short: short, Args: takes(1, 1), ValidArgsFunction: a.completeMembers,
		RunE: withHome(func(_ context.Context, home local.Home, args []string) error {
			err := home.Cut(args[0], cut)
			if err == nil {
				a.tell(done, args[0])
			}
			return err
		}),
	}
}

func (a *app) failNode() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use:   "fail-node MEMBER NODE",
		Short: "Make a node go silent, as if it had lost power",
		Long:  "Make a node go silent, as if it had lost power. Its processes end, it reports nothing,\nand its member takes about 50 seconds to notice.",
		Args:  takes(2, 2),
		RunE: withHome(func(ctx context.Context, home local.Home, args []string) error {
			if err := home.FailNode(ctx, args[0], args[1], !undo); err != nil {
				return err
			}
			if undo {
				a.tell("Node %s is back.", args[1])
			} else {
				a.tell("Node %s is silent. --undo brings it back.", args[1])
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&undo, "undo", false, "bring the node back")
	return command
}

// localPrograms are the parts of the local fleet that are this same binary.
func (a *app) localPrograms() []*cobra.Command {
	runner := a.runner(local.Token)
	runner.Hidden = true
	return []*cobra.Command{
		runner,
		{Use: local.SuperviseCommand, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
			quiet()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // "up" may have gone.
			return local.Supervise(command.Context(), a.In, a.Out)
		}},
		{Use: local.NodesCommand, Hidden: true, Args: takes(1, 1), RunE: func(command *cobra.Command, args []string) error {
			return local.RunNodes(command.Context(), args[0])
		}},
		{Use: local.KeepCommand, Hidden: true, Run: func(*cobra.Command, []string) { os.Exit(process.Keep()) }},
	}
}
