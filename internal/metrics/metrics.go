// Package metrics serves the hub's figures to Prometheus. It writes nothing, and a scrape asks no API server.
//
// Only the leader gives gauges, and a counter grows only on the replica that leads at the time, so a sum over
// replicas is right. A label's value is one of a fixed few, or names something that an administrator made; no job can add one.
package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/clusterapi"
	"sealift.dev/sealift/internal/controller"
	"sealift.dev/sealift/internal/controller/meter"
	"sealift.dev/sealift/internal/controller/placement"
)

// patience bounds a scrape's wait for a cache that is still filling.
const patience = 5 * time.Second

var leader = gauge("hub_leader", "1 on the replica that leads, 0 on a standby.")

// Sources are the parts of the hub that have the figures.
type Sources struct {
	controller.Hub
	Placer     *placement.Placer
	ClusterAPI *clusterapi.Source
	Meter      *meter.Meter
}

type collector struct {
	Sources
	leads    func() bool
	attempts *attempts
	// synced is closed once attempts and the ledger have seen every binding.
	synced chan struct{}
}

// Add puts the figures on the manager's metrics server.
func Add(mgr manager.Manager, from Sources) error {
	c := &collector{Sources: from, leads: func() bool { return controller.Leads(mgr) }, attempts: newAttempts(), synced: make(chan struct{})}
	return errors.Join(runtimemetrics.Registry.Register(c), mgr.Add(controller.OnEveryReplica(c.follow)))
}

func (c *collector) follow(ctx context.Context) error {
	err := controller.Follow(ctx, c.Hub, &workv1alpha2.ResourceBinding{}, func(stored *workv1alpha2.ResourceBinding, gone bool) {
		c.attempts.see(stored, gone, c.leads(), time.Now())
	})
	c.attempts.markLoaded()
	if err := errors.Join(err, c.Placer.AwaitSync(ctx)); err != nil {
		return err
	}
	close(c.synced)
	return nil
}

// Describe promises nothing, since the series come and go with queues, members and the lead.
func (*collector) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out what it cannot read. A failed scrape would lose all the rest too.
func (c *collector) Collect(out chan<- prometheus.Metric) {
	leads := c.leads()
	leader.put(out, one(leads))
	select {
	case <-c.synced:
	default:
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := c.collect(ctx, out, leads); err != nil {
		klog.Background().Error(err, "Some metrics are left out")
	}
}

func (c *collector) collect(ctx context.Context, out chan<- prometheus.Metric, leads bool) error {
	began := time.Now()
	var queues sealiftv1alpha1.QueueList
	var members sealiftv1alpha1.MemberClusterList
	if err := errors.Join(c.Cache.List(ctx, &queues, client.UnsafeDisableDeepCopy), c.Cache.List(ctx, &members, client.UnsafeDisableDeepCopy)); err != nil {
		return err
	}
	if c.attempts.collect(out, queues.Items, members.Items, began); !leads {
		return nil
	}
	held := c.attempts.holdings()
	c.collectMembers(ctx, out, members.Items, held)
	c.collectQueues(out, queues.Items, offered(members.Items))
	c.collectWaits(out, queues.Items, began)
	c.collectSpend(out, queues.Items, held)
	return errors.Join(c.collectClusters(ctx, out), c.collectResources(ctx, out))
}
