package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
)

func addRankFlag(command *cobra.Command, rank *int) {
	command.Flags().IntVar(rank, "rank", 0, "which of the job's pods, from 0")
}

// streamTo starts a request to a job's rank. Its connection is taken over, so it cannot go through the usual transport.
func (a *app) streamTo(ctx context.Context, h *hub, name, subresource string, rank int) (*rest.Request, *rest.Config, error) {
	if rank < 0 {
		return nil, nil, badFlag("rank", strconv.Itoa(rank), "must be 0 or more, such as --rank 1")
	}
	// A user may have the right to this and none to read jobs.
	if found, err := new(selection).get(ctx, h, []client.ObjectKey{h.key(name)}); err != nil && !apierrors.IsForbidden(err) {
		return nil, nil, err
	} else if len(found.arrays) > 0 {
		return nil, nil, fmt.Errorf(`%s is an array; name one of its indexes, as %[1]s-INDEX; "sealift describe %[1]s" lists them`, name)
	}
	config, err := a.config()
	return h.raw.Post().AbsPath("apis", viewsv1alpha1.GroupVersion.String()).Namespace(h.namespace).Resource(viewsv1alpha1.GangResource).Name(name).SubResource(subresource).
		Param(viewsv1alpha1.Rank, strconv.Itoa(rank)), config, err
}

// refusal leaves the hub's own words of an error about a connection that it would not take over.
func refusal(err error) error {
	if _, words, refused := strings.Cut(fmt.Sprint(err), "unable to upgrade connection: "); refused {
		return errors.New(words)
	}
	return err
}

// notWebSocket has the older protocol tried, for a member or a proxy that has no other.
func notWebSocket(err error) bool {
	return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
}
