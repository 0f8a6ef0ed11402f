package soak

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/local/process"
	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

const (
	hub, secondHub = "hub", "second"

	gpu                         = "nvidia.com/gpu"
	nodesPerMember, gpusPerNode = 8, 8
)

// members has one without the PodGroup API, last.
var members = []string{"east", "west", "south"}

func fleetFile() string {
	file := "runner: {terraform: no-such-terraform}\nmembers:\n"
	for i, name := range members {
		file += fmt.Sprintf("- {name: %s, podGroups: %t, nodes: [{count: %d, capacity: {cpu: 64, %s: %d}}]}\n", name, i < len(members)-1, nodesPerMember, gpu, gpusPerNode)
	}
	return file
}

// run is a fleet, the work that it has been given, and the record of what became of that.
type run struct {
	t       *testing.T
	fleet   *testfleet.Fleet
	hub     client.Client
	began   time.Time
	store   store
	history *history
	trace   trace
	tally   tally
	// before has the keys that were there before any work.
	before    []string
	servedOn  []string
	secondPID atomic.Int64

	mu   sync.Mutex
	jobs map[string]job
}

// start brings a fleet up, begins to record its history, and gives it its queues and its service.
func start(t *testing.T, f *testfleet.Fleet) *run {
	f.Up(t, fleetFile())
	r := &run{
		t: t, fleet: f, hub: f.Client(t, hub), began: time.Now(), store: openStore(t, f), trace: trace(filepath.Join(t.TempDir(), "trace")),
		history: &history{live: map[string]int{}, claims: map[string]audit.Claim{}}, servedOn: members, jobs: map[string]job{},
	}
	r.check(os.WriteFile(string(r.trace), nil, 0o600))
	for _, object := range fixtures() {
		r.check(create(t.Context(), r.hub, object))
	}
	before, now, err := r.store.keys(t.Context())
	r.before = before
	r.check(err)
	followed := make(chan error)
	go func() { followed <- r.store.follow(t.Context(), now, r.history.see) }()
	t.Cleanup(func() { r.check(<-followed) })

	r.check(create(t.Context(), r.hub, servicePolicy(r.servedOn)))
	r.check(create(t.Context(), r.hub, serviceTemplate()))
	return r
}

// startSecondHub runs another replica, which is restarted whenever it ends. The API server calls only the fleet's own.
func (r *run) startSecondHub() {
	dir := filepath.Join(r.fleet.Home, "state", "clusters", hub)
	group := &process.Group{OnExit: func(process.Spec, error) {}, OnChange: func(running []process.Status) {
		for _, status := range running {
			r.secondPID.Store(int64(status.PID))
		}
	}}
	group.Start(process.Spec{Name: secondHub, Log: filepath.Join(r.fleet.Home, "logs", secondHub+".log"), Command: []string{
		filepath.Join(r.fleet.Bin, "sealift"), "hub", "--kubeconfig", filepath.Join(dir, "hub.kubeconfig"), "--cert-dir", filepath.Join(dir, "serving"),
		"--identity", secondHub, "--listen", r.freeAddress(), "--cluster-api", "standalone",
	}})
	r.t.Cleanup(func() { group.Stop("") })
}

func (r *run) freeAddress() string {
	listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	r.check(err)
	r.check(listener.Close())
	return listener.Addr().String()
}

func (r *run) check(err error) {
	r.t.Helper()
	testfleet.Check(r.t, err)
}

func (r *run) logf(format string, args ...any) {
	r.t.Helper()
	r.t.Logf("%s +%s: %s", time.Now().Format(time.TimeOnly), time.Since(r.began).Round(time.Second), fmt.Sprintf(format, args...))
}
