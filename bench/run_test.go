package bench

import (
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// route is the way that jobs take to their members.
type route int

const (
	// straight sends them to the members in turn. The hub is stopped, so that it takes no time from them.
	straight route = iota
	throughSealift
)

// submitters is how many requests are under way at once in a burst.
const submitters = 16

var members = []string{"east", "west"}

// outcome is what became of a scenario's jobs.
type outcome struct {
	began time.Time
	jobs  map[string]*passage
	// hub is nil for the floor.
	hub *hubCost
}

// until is the time from the first submission until every job had come to some point.
func (o outcome) until(point func(*passage) time.Time) (longest time.Duration) {
	for _, job := range o.jobs {
		longest = max(longest, point(job).Sub(o.began))
	}
	return longest
}

// run starts a fleet, puts the jobs through it, and stops it.
func (s scenario) run(b *testing.B, way route, jobs []*batchv1.Job) outcome {
	file := membersOf(s.nodes, members...)
	if *profiles != "" {
		file += profiling
	}
	f := testfleet.New(b).Up(b, file)
	defer f.Must(b, "down", "--purge", "--yes")

	var doors []client.Client
	if way == straight {
		defer pause(b, f, "hub")()
		doors = []client.Client{researcher(b, f, members[0], "default"), researcher(b, f, members[1], "default")}
	} else {
		doors = []client.Client{researcher(b, f, "hub", "default")}
	}
	time.Sleep(6 * time.Second) // An API server holds creates back while their CRD is new.

	pods := watchPods(b, f, jobs)
	var meter *hubMeter
	if way == throughSealift {
		meter = meterHub(b, f, len(jobs))
	}
	var sending errgroup.Group
	sending.SetLimit(submitters)
	shares := readShares(b, f)
	o := outcome{began: time.Now()}
	for i, job := range jobs {
		var object client.Object = build.Wrapper(job.Name, job)
		if way == straight {
			object = job.DeepCopy()
			object.SetNamespace(metav1.NamespaceDefault)
		}
		time.Sleep(time.Until(o.began.Add(time.Duration(i) * s.gap)))
		sending.Go(func() error {
			pods.submitting(job.Name)
			return doors[i%len(doors)].Create(b.Context(), object)
		})
	}
	testfleet.Check(b, sending.Wait())
	o.jobs = pods.await(b)
	if b.Log(readShares(b, f).perJob(shares, len(jobs))); meter != nil {
		o.hub = meter.await(b)
	}
	return o
}

// researcher is a client for a user who may edit one namespace and nothing else, so that no check is skipped.
func researcher(b *testing.B, f *testfleet.Fleet, cluster, namespace string) client.Client {
	const user = "researcher"
	testfleet.Check(b, f.Client(b, cluster).Create(b.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: user},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}))
	config := f.Config(b, cluster)
	config.Impersonate.UserName = user
	c, err := client.New(config, client.Options{Scheme: scheme.Scheme, Mapper: f.Client(b, cluster).RESTMapper()})
	testfleet.Check(b, err)
	return c
}
