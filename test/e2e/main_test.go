// Package e2e tests Sealift as users meet it: through the command line, on local fleets of real API servers.
package e2e

import (
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// The shared fleet has one member of each sort.
const (
	beta  = "beta"
	alpha = "alpha"
	plain = "plain"
)

var sorts = []string{beta, alpha, plain}

// pool is some nodes that one test has to itself, on each member of the shared fleet.
type pool struct {
	name string
	fleet.Pool
}

var pools []pool

// newPool must be called from a package variable, so that it runs before the fleet starts.
func newPool(name string, nodes int, gpus int64, options ...func(*fleet.Pool)) pool {
	p := pool{name, fleet.Pool{
		Count: &nodes, Labels: map[string]string{"pool": name}, HostnameSuffix: ".example.internal",
		Taints:   []fleet.Taint{{Key: "pool", Value: name, Effect: corev1.TaintEffectNoSchedule}},
		Capacity: corev1.ResourceList{"cpu": resource.MustParse("64"), "memory": resource.MustParse("256Gi"), "nvidia.com/gpu": *resource.NewQuantity(gpus, resource.DecimalSI)},
	}}
	for _, option := range options {
		option(&p.Pool)
	}
	pools = append(pools, p)
	return p
}

func startDelay(delay time.Duration) func(*fleet.Pool) {
	return func(p *fleet.Pool) { p.StartDelay = metav1.Duration{Duration: delay} }
}

// roomy is for the tests that do not care about room.
var roomy = newPool("roomy", 3, 8)

// on keeps a pod to the pool's nodes on one member.
func (p pool) on(member string) build.Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.NodeSelector = map[string]string{"pool": p.name, corev1.LabelTopologyRegion: member}
		t.Spec.Tolerations = append(t.Spec.Tolerations, corev1.Toleration{Key: "pool", Value: p.name})
	}
}

var (
	sharedFleet *testfleet.Fleet
	startShared = sync.OnceValue(func() testfleet.Result {
		file := fleet.Fleet{Runner: fleet.Runner{Terraform: "no-such-terraform"}}
		for name, groups := range map[string]fleet.PodGroups{beta: fleet.PodGroupsDefault, alpha: fleet.PodGroupsAlpha, plain: fleet.PodGroupsOff} {
			member := fleet.Member{Name: name, Region: name, PodGroups: groups}
			for _, p := range pools {
				member.Nodes = append(member.Nodes, p.Pool)
			}
			file.Members = append(file.Members, member)
		}
		return sharedFleet.Pipe(build.JSON(file), "up", "--fleet", "-")
	})
)

// shared runs a test beside the others, on the fleet that they share.
func shared(t *testing.T) world {
	t.Helper()
	t.Parallel()
	if result := startShared(); result.Code != 0 {
		t.Fatalf("starting the shared fleet: %s", result)
	}
	return world{t, sharedFleet}
}

// onEachSort runs a test on each member of the shared fleet.
func onEachSort(t *testing.T, test func(w world, member string)) {
	t.Helper()
	t.Parallel()
	for _, member := range sorts {
		t.Run(member, func(t *testing.T) { test(shared(t), member) })
	}
}

func TestMain(m *testing.M) {
	testfleet.Main(m, "sealift-e2e-", func(f *testfleet.Fleet) { sharedFleet = f })
}
