package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/simulate"
)

type simulateFlags struct {
	fleet, queues, trace, policy, profile, format string
	recipe                                        simulate.Recipe
	delay                                         time.Duration
}

func (a *app) simulate() *cobra.Command {
	var f simulateFlags
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Replay a trace against a fleet and queues, with the hub's own scheduler",
		Long: "Replay a trace against a fleet and queues, with the hub's own scheduler. It needs no hub.\n\n" +
			"A trace is CSV with a header, or JSON lines. Its columns are duration, and any of name, queue, user,\n" +
			"priority, submit, pods, gpus, cpu, memory and max_runtime. With no trace, one is generated from the seed.",
		Example: "  sealift simulate --fleet examples/fleet.yaml --queues examples/queues.yaml --trace examples/trace.csv",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			scenario, err := a.readScenario(f)
			if err != nil {
				return err
			}
			told := time.Now()
			scenario.Progress = func(ended int) {
				if time.Since(told) > 2*time.Second {
					told = time.Now()
					a.tell("%d of %d jobs have ended...", ended, len(scenario.Jobs))
				}
			}
			report, err := simulate.Run(command.Context(), scenario)
			if err != nil {
				return err
			}
			if f.format == "svg" {
				_, err := a.Out.Write([]byte(report.SVG()))
				return err
			}
			return a.printValue(f.format, report, func() error { return a.printReport(report) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.fleet, "fleet", "", "a fleet file, as for \"sealift up\"; the built-in fleet if absent")
	flags.StringVar(&f.queues, "queues", "", "a file of Queues, and of the classes, catalogs and policies that they provision with; default is always there")
	flags.DurationVar(&f.delay, "node-delay", 5*time.Minute, "how long new nodes take to be ready")
	flags.StringVar(&f.trace, "trace", "", "a CSV or JSON lines file, or - for stdin")
	flags.StringVar(&f.policy, "policy", string(simulate.Sealift), "sealift or, for comparison, fcfs or first-fit")
	flags.StringVar(&f.profile, "profile", string(simulate.Mixed), "the generated trace: mixed, or hard")
	flags.IntVar(&f.recipe.Jobs, "jobs", 2000, "how many jobs to generate")
	flags.Float64Var(&f.recipe.Load, "load", 1.2, "the generated demand, over what the GPUs can give")
	flags.Uint64Var(&f.recipe.Seed, "seed", 1, "the generator's seed")
	flags.StringVarP(&f.format, "output", "o", "", "json, yaml or svg")
	for _, name := range []string{"profile", "jobs", "load", "seed"} {
		command.MarkFlagsMutuallyExclusive("trace", name)
	}
	return command
}

// parseFile reads a file, or returns what stands in for one that is not named.
func parseFile[T any](read func(string) (string, []byte, error), file string, parse func(string, []byte) (T, error), absent func() (T, error)) (T, error) {
	if file == "" {
		return absent()
	}
	name, data, err := read(file)
	if err != nil {
		return *new(T), err
	}
	return parse(name, data)
}

func (a *app) readScenario(f simulateFlags) (simulate.Scenario, error) {
	s := simulate.Scenario{Policy: simulate.Policy(f.policy), NodeDelay: f.delay}
	switch f.recipe.Profile = simulate.Profile(f.profile); {
	case !slices.Contains([]simulate.Policy{simulate.Sealift, simulate.FCFS, simulate.FirstFit}, s.Policy):
		return s, fmt.Errorf("there is no policy %q; use sealift, fcfs or first-fit", f.policy)
	case f.recipe.Profile != simulate.Mixed && f.recipe.Profile != simulate.Hard:
		return s, fmt.Errorf("there is no profile %q; use mixed or hard", f.profile)
	case !slices.Contains([]string{"", wide, "json", "yaml", "svg"}, f.format):
		return s, fmt.Errorf("there is no output format %q; use json, yaml or svg", f.format)
	case f.delay < 0:
		return s, errors.New("--node-delay cannot be negative")
	case f.recipe.Jobs < 1 || !(f.recipe.Load >= 0.001):
		return s, errors.New("--jobs must be 1 or more, and --load 0.001 or more")
	}
	var err error
	if s.Fleet, err = parseFile(a.readFile, f.fleet, fleet.Parse, fleet.Default); err != nil {
		return s, err
	}
	if s.Setup, err = parseFile(a.readFile, f.queues, parseSetup, func() (simulate.Setup, error) { return simulate.Setup{}, nil }); err != nil {
		return s, err
	}
	for _, q := range s.Queues {
		f.recipe.Queues = append(f.recipe.Queues, q.Name)
	}
	readTrace := func(file string, data []byte) ([]simulate.Job, error) {
		jobs, warning, err := simulate.ReadTrace(file, data, f.recipe.Queues)
		if warning != "" {
			a.tell("%s", warning)
		}
		return jobs, err
	}
	s.Jobs, err = parseFile(a.readTable, f.trace, readTrace, func() ([]simulate.Job, error) {
		if f.recipe.GPUs = simulate.GPUs(s.Fleet); len(s.Queues) == 0 {
			f.recipe.Queues = []string{sealiftv1alpha1.DefaultQueue}
		}
		return simulate.Generate(f.recipe), nil
	})
	return s, err
}

func parseSetup(file string, data []byte) (setup simulate.Setup, err error) {
	documents, err := document.Parse(file, data)
	if err != nil {
		return setup, err
	}
	objects, err := identify(documents)
	for _, o := range objects {
		err = errors.Join(err, setup.Add(o.source))
	}
	if err == nil && len(setup.Queues) == 0 {
		err = fmt.Errorf("%s: it holds no Queue", file)
	}
	return setup, err
}

func (a *app) printReport(r *simulate.Report) error {
	more := ""
	if r.OnDemand != nil {
		more = " and those made on demand"
	}
	say(a.Out, "Simulated %d jobs on %d GPUs%s, with policy %s. The last ended after %s.", r.All.Jobs, r.GPUs, more, r.Policy, simulate.Span(r.Makespan))
	say(a.Out, "GPU utilisation was %.1f%% until the last job started; %.1f%% went to attempts that were preempted.", 100*r.Utilisation, 100*r.Lost)
	if spend := r.OnDemand; spend != nil {
		usd, _ := limits.ParseMoney(spend.USD)
		say(a.Out, "Clusters made on demand: %d, with at most %d nodes at once. Their %.1f node hours cost an estimated %s%s.", spend.Clusters, spend.MostNodes, spend.NodeHours, usd, strings.TrimSuffix(" ("+spend.Prices+")", " ()"))
	}
	var errs []error
	for _, section := range []struct {
		title string
		rows  []simulate.Row
	}{{"QUEUE", append(r.Queues, r.All)}, {"PODS x GPUS", r.Sizes}} {
		t := table{{section.title, "JOBS", "STARTED", "SHARE", "MEDIAN WAIT", "P95 WAIT", "LONGEST", "PREEMPTIONS"}}
		for _, row := range section.rows {
			t.add(row.Name, row.Jobs, row.Started, fmt.Sprintf("%.1f%%", 100*row.Share), simulate.Span(row.WaitMedian), simulate.Span(row.WaitP95), simulate.Span(row.WaitMax), row.Preemptions)
		}
		say(a.Out, "")
		errs = append(errs, t.print(a.Out, "", 0, len(t[0])))
	}
	if never := r.All.Jobs - r.All.Started; never > 0 {
		say(a.Out, "\n%d never started:", never)
		for _, why := range r.NeverRan {
			say(a.Out, "  %s", why)
		}
	}
	return errors.Join(errs...)
}
