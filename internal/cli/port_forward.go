package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
)

func (a *app) portForward() *cobra.Command {
	var rank int
	command := &cobra.Command{
		Use:     "port-forward NAME [LOCAL:]PORT... [--rank N]",
		Short:   "Reach a port of one of a job's pods from this machine's loopback, until Ctrl-C",
		Example: "  sealift port-forward train 6006\n  sealift port-forward train 9000:8888 --rank 1",
		Args:    takes(2, -1),
		RunE: a.withHub(func(ctx context.Context, h *hub, args []string) error {
			request, config, err := a.streamTo(ctx, h, args[0], viewsv1alpha1.PortForwardSubresource, rank)
			if err != nil {
				return err
			}
			return a.forward(ctx, request.URL(), config, args[1:])
		}),
		ValidArgsFunction: a.completeJobs,
	}
	addRankFlag(command, &rank)
	return command
}

// forward connects again when a pod hangs up, which it does over any one connection that it cannot pass on.
func (a *app) forward(ctx context.Context, to *url.URL, config *rest.Config, ports []string) error {
	for out := a.Out; ; out = io.Discard {
		newer, newerErr := portforward.NewSPDYOverWebsocketDialerForStreaming(to, config)
		transport, upgrader, err := spdy.RoundTripperFor(config)
		if err := errors.Join(newerErr, err); err != nil {
			return err
		}
		dialer := portforward.NewFallbackDialerForStreaming(newer, spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, to), notWebSocket)
		forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer, []string{"127.0.0.1"}, ports, make(chan struct{}), out, a.ErrOut)
		if err != nil {
			return fmt.Errorf("%q: a port is from 1 to 65535, and is given as 6006, or as 9000:6006 for another one here", strings.Join(ports, " "))
		}
		if err := forwarder.ForwardPorts(); !errors.Is(err, portforward.ErrLostConnectionToPod) {
			return refusal(err)
		}
		bound, err := forwarder.GetPorts()
		if err != nil {
			return err
		}
		for i, port := range bound {
			ports[i] = fmt.Sprintf("%d:%d", port.Local, port.Remote)
		}
		a.tell("Nothing listens on that port in the pod, or the pod is out of reach. Connecting again...")
		time.Sleep(retryEvery)
	}
}
