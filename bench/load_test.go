package bench

import (
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/testfleet"
)

// membersOf is a fleet file for members that each have some nodes of 8 GPUs.
func membersOf(nodes int, names ...string) string {
	file := "members:\n"
	for _, name := range names {
		file += fmt.Sprintf("- {name: %s, nodes: [{count: %d, capacity: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8}}]}\n", name, nodes)
	}
	return file
}

// pause stops one of a fleet's processes until resume is called, or the benchmark ends.
func pause(b *testing.B, f *testfleet.Fleet, name string) (resume func()) {
	pid := f.PID(b, name)
	testfleet.Check(b, syscall.Kill(pid, syscall.SIGSTOP))
	resume = sync.OnceFunc(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	b.Cleanup(resume)
	return resume
}

// awaitRest returns once the hub has all but stopped writing.
func awaitRest(b *testing.B, f *testfleet.Fleet) {
	for before := f.Writes(b); ; before = f.Writes(b) {
		if time.Sleep(5 * time.Second); f.Writes(b).Since(before).Total() < 5 {
			break
		}
	}
}

// addNodes makes Node objects with nothing behind them, and pauses the member's controllers so that they do not notice.
func addNodes(b *testing.B, f *testfleet.Fleet, member string, count int) {
	pause(b, f, member+"/kube-controller-manager")
	cluster := f.Client(b, member)
	has := corev1.ResourceList{"cpu": resource.MustParse("96"), "memory": resource.MustParse("1Ti"), "pods": resource.MustParse("110"), workload.GPU: resource.MustParse("8")}
	inParallel(b, count, func(i int) error {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(member, "-", i), Labels: map[string]string{"nvidia.com/gpu.product": "H100"}},
			Status:     corev1.NodeStatus{Capacity: has, Allocatable: has, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		}
		if err := cluster.Create(b.Context(), node); err != nil {
			return err
		}
		// A new node is tainted until the controllers have seen it ready.
		return cluster.Patch(b.Context(), node, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"taints":null}}`)))
	})
}

func inParallel(b *testing.B, count int, do func(i int) error) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	testfleet.Check(b, group.Wait())
}
