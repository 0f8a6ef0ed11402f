package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/ui"
)

func (a *app) ui() *cobra.Command {
	var port uint16
	var noBrowser bool
	command := &cobra.Command{
		Use:   "ui",
		Short: "Open a live dashboard of the fleet and its jobs",
		Long: "Serve a live dashboard on 127.0.0.1, until you stop it. It acts with your credentials.\n\n" +
			"The address that it prints has a key in it, which is new in each run. Whoever has that key can see\n" +
			"what you can, and suspend and delete your jobs. $BROWSER names the program that opens it.",
		Example: "  sealift ui\n  sealift ui --no-browser --port 8080 -n vision",
		Args:    takes(0, 0),
		RunE: a.withHub(func(ctx context.Context, h *hub, _ []string) error {
			// A wrong cluster is told of here, and not in the browser.
			if err := askView(ctx, h.raw.Get(), &metav1.APIResourceList{}); err != nil {
				return err
			}
			connection, err := a.connectDashboard()
			if err != nil {
				return err
			}
			server, err := ui.Listen(ctx, connection, port)
			if err != nil {
				return fmt.Errorf("%w; choose another --port, or none for any that is free", err)
			}
			say(a.Out, "%s", server.URL())
			a.tell("The dashboard runs until you press Ctrl-C. Keep its address to yourself: it acts with your credentials.")
			if !noBrowser {
				defer openBrowser(ctx, server.URL(), func(err error) { a.tell("No browser could be opened (%v). Open the address yourself.", err) })()
			}
			return server.Serve(ctx)
		}),
	}
	command.Flags().Uint16Var(&port, "port", 0, "the port of 127.0.0.1 to listen on; any that is free if absent")
	command.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return command
}

// connectDashboard makes a connection that does not wait for a hub that is away.
func (a *app) connectDashboard() (ui.Hub, error) {
	config, err := a.clientConfig()
	if err != nil {
		return ui.Hub{}, err
	}
	h, err := a.connectWith(config)
	if err != nil {
		return ui.Hub{}, err
	}
	return ui.Hub{WithWatch: h, Raw: h.raw, SetSuspend: h.setSuspend, Remove: h.remove, Host: config.Host, Namespace: h.namespace, Chosen: h.chosen}, nil
}
