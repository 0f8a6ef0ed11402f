package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/local/node"
)

// hasMember refuses a name that is neither in the running fleet's file, nor of a cluster that its provider has made.
func (h Home) hasMember(name string) error {
	f, err := h.Fleet()
	names, planesErr := h.planeNames()
	if err := errors.Join(err, planesErr); err != nil {
		return err
	}
	if f == nil || !h.Running() {
		return ErrNotRunning
	}
	for _, m := range slices.Backward(f.Members) {
		names = slices.Insert(names, 0, m.Name)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("the local fleet has no member %s; it has %s", name, strings.Join(names, ", "))
	}
	return nil
}

// Cut severs the hub's link to a member, or mends it. The member itself goes on.
func (h Home) Cut(name string, cut bool) error {
	if err := h.hasMember(name); err != nil {
		return err
	}
	if !cut {
		return os.RemoveAll(h.cutMark(name))
	}
	return errors.Join(os.MkdirAll(h.cutMark(""), 0o700), os.WriteFile(h.cutMark(name), nil, 0o600))
}

// FailNode makes a stand-in node go silent, or brings it back.
func (h Home) FailNode(ctx context.Context, memberName, nodeName string, failed bool) error {
	if err := h.hasMember(memberName); err != nil {
		return err
	}
	admin, err := connect(ctx, h.memberKubeconfig(memberName))
	if err != nil {
		return err
	}
	var nodes corev1.NodeList
	if err := admin.List(ctx, &nodes); err != nil {
		return err
	}
	switch all := nodes.Items; {
	case len(all) == 0:
		return fmt.Errorf("member %s has no nodes", memberName)
	case !slices.ContainsFunc(all, func(n corev1.Node) bool { return n.Name == nodeName }):
		return fmt.Errorf("member %s has no node %s; its %d are numbered from %s", memberName, nodeName, len(all), all[0].Name)
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%t"}}}`, node.FailedAnnotation, failed)
	return admin.Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}, client.RawPatch(types.MergePatchType, patch))
}
