package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/rand"

	server "sealift.dev/sealift/internal/hub"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/module"
)

func (a *app) hub() *cobra.Command {
	var options server.Options
	var sources []string
	command := &cobra.Command{
		Use:   "hub",
		Short: "Run the hub: its controllers, webhooks and views",
		Args:  takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := options.ClusterAPI.Check(); err != nil {
				return fmt.Errorf("--cluster-api %w", err)
			}
			if options.CertLife < 10*time.Second {
				return errors.New("--cert-life must be 10s or more")
			}
			config, err := a.config()
			if err != nil {
				return err
			}
			if options.ModuleSources, err = module.ParseAllowed(sources); err != nil {
				return fmt.Errorf("--allow-module-source %w", err)
			}
			if options.Identity == "" {
				host, _ := os.Hostname() // The suffix alone is unique.
				options.Identity = host + "_" + rand.String(8)
			}
			if os.Getenv("GOGC") == "" {
				server.PaceCollector()
			}
			return server.Run(command.Context(), config, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:9443", "the address of the webhooks and views")
	flags.StringVar(&options.CertDir, "cert-dir", "", "the folder with their tls.crt and tls.key; if absent, the hub makes and rotates its own")
	flags.DurationVar(&options.CertLife, "cert-life", 365*24*time.Hour, "how long each of its own certificates lasts")
	flags.Var(&options.Beside, "beside", "appwrapper or karmada, to leave that project's objects to it even if its CRDs are Sealift's; may be repeated")
	flags.StringVar(&options.MetricsListen, "metrics-listen", "0", "the address of the Prometheus metrics; 0 for none")
	flags.BoolVar(&options.Profiling, "profiling", false, "serve Go's profiles under /debug/pprof/, to anyone who can reach the metrics")
	flags.StringVar(&options.Identity, "identity", "", "this replica's name in the leader's lease; no two that run at once may share one")
	flags.DurationVar(&options.KeepFinished, "keep-finished", 0, "delete a job this long after it has ended; 0 keeps it")
	flags.StringVar((*string)(&options.ClusterAPI), "cluster-api", string(install.External), "who makes clusters from their classes: external, for upstream Cluster API, or standalone, for the hub's own engine")
	flags.StringArrayVar(&sources, "allow-module-source", nil, "a git URL that plans may take modules from, with all below it; may be repeated; none is allowed if absent")
	return a.logged(command)
}
