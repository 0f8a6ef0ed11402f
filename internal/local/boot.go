package local

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/local/node"
	"sealift.dev/sealift/internal/local/process"
	"sealift.dev/sealift/internal/runner"
)

// The local hub runs no workload controllers: a Job that someone creates there must not start.
const hubControllers = "--controllers=garbage-collector-controller,namespace-controller,serviceaccount-controller,clusterrole-aggregation-controller,resourcequota-controller," +
	"persistentvolumeclaim-protection-controller,persistentvolume-protection-controller"

//go:embed samples.yaml
var sampleRights []byte

// boot starts all the clusters at once, and joins the members to the hub.
func (s *supervisor) boot(ctx context.Context) error {
	if err := errors.Join(readJSON(s.Home.state("ports.json"), &s.ports.byName), readJSON(s.Home.state(planesFile), &s.planes.names)); err != nil {
		return err
	}
	etcd, err := s.startStore(ctx, "", s.Home.state())
	if err != nil {
		return err
	}
	hub, err := s.newCluster(ctx, fleet.HubName, s.Home.Kubeconfig())
	if err != nil {
		return err
	}
	members := make([]*cluster, len(s.Fleet.Members))
	for i, m := range s.Fleet.Members {
		if members[i], err = s.newCluster(ctx, m.Name, s.Home.memberKubeconfig(m.Name)); err != nil {
			return err
		}
		if err := s.startLink(context.WithoutCancel(ctx), members[i]); err != nil {
			return err
		}
	}
	if err := errors.Join(s.ports.save(s.Home.state("ports.json")), os.RemoveAll(s.Home.cutMark(""))); err != nil {
		return err
	}

	s.say(news{Progress: fmt.Sprintf("Starting %d Kubernetes control planes...", len(members)+len(s.planes.names)+1)})
	group, booting := errgroup.WithContext(ctx)
	var admin client.Client
	group.Go(func() (err error) {
		admin, err = s.bootHub(booting, hub, etcd)
		return err
	})
	for i, c := range members {
		group.Go(func() error { return s.bootMember(booting, c, &s.Fleet.Members[i], etcd) })
	}
	for uid, name := range maps.Clone(s.planes.names) {
		group.Go(func() error {
			_, err := s.planes.Start(booting, uid, name)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	s.say(news{Progress: "Joining the members to the hub..."})
	group, booting = errgroup.WithContext(ctx)
	for i, c := range members {
		group.Go(func() error { return join(booting, admin, c, &s.Fleet.Members[i]) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.Home.awaitReady(ctx, s.Fleet.Members)
}

// startLink lasts as long as ctx does.
func (s *supervisor) startLink(ctx context.Context, c *cluster) (err error) {
	if c.linkPort, err = s.ports.take(ctx, c.name+"/link"); err != nil {
		return err
	}
	return link{to: address(c.apiPort), cutMark: s.Home.cutMark(c.name)}.listen(ctx, c.linkPort)
}

func (s *supervisor) bootHub(ctx context.Context, c *cluster, etcd store) (client.Client, error) {
	s.startAPIServer(c, apiServer, etcd)
	admin, err := connect(ctx, c.kubeconfig)
	if err != nil {
		return nil, err
	}
	ca, err := os.ReadFile(c.ca.Cert)
	release := &install.Local{Mode: s.Fleet.Hub.Mode(), Address: address(c.sidePort), CABundle: ca}
	if err := errors.Join(err, release.Prepare(ctx, admin)); err != nil {
		return nil, err
	}
	token, tokenErr := admin.Mint(ctx, sealiftv1alpha1.SystemNamespace, install.HubName)
	kubeconfig, serving := filepath.Join(c.dir, "hub.kubeconfig"), c.pair("serving/tls")
	err = errors.Join(tokenErr, c.writeKubeconfig(kubeconfig, &clientcmdapi.AuthInfo{Token: token.Value}), c.ca.Server(serving, install.HubHost))
	if err != nil {
		return nil, err
	}
	command := []string{s.Sealift, "hub", "--kubeconfig=" + kubeconfig, "--identity=local",
		"--listen=" + address(c.sidePort), "--cert-dir=" + filepath.Dir(serving.Cert), "--metrics-listen=" + address(c.statusPort),
		"--keep-finished=" + s.Fleet.Hub.KeepFinished.Duration.String(), "--cluster-api=" + string(s.Fleet.Hub.Mode())}
	for _, source := range s.Fleet.Hub.Sources() {
		command = append(command, "--allow-module-source="+source)
	}
	if s.Fleet.Hub.Profiling {
		command = append(command, "--profiling")
	}
	s.start(fleet.HubName, false, command...)
	if err := s.startRunner(ctx, c, admin); err != nil {
		return nil, err
	}
	if err := awaitPort(ctx, c.sidePort); err != nil {
		return nil, err
	}
	if err := release.Register(ctx, admin); err != nil {
		return nil, err
	}
	s.startControllers(c, hubControllers)
	return admin, awaitAggregation(ctx, admin, "edit", workloadv1beta2.GroupName)
}

// runnerPatience is how long the runner's programs have to store their states when the fleet stops.
const runnerPatience = 20 * time.Second

func (s *supervisor) startRunner(ctx context.Context, hub *cluster, admin *install.Cluster) error {
	token, err := admin.Mint(ctx, sealiftv1alpha1.RunnerNamespace, install.RunnerName)
	kubeconfig, own := filepath.Join(hub.dir, "runner.kubeconfig"), s.Fleet.Runner
	if err := errors.Join(err, hub.writeKubeconfig(kubeconfig, &clientcmdapi.AuthInfo{Token: token.Value})); err != nil {
		return err
	}
	s.group.Start(process.Spec{Name: "runner", Log: s.Home.log("runner"), Patience: runnerPatience, Command: []string{
		s.Sealift, "local", "runner", "--kubeconfig=" + kubeconfig, "--dir=" + s.Home.state("runner"), "--terraform=" + own.Terraform, "--provider-mirror=" + own.ProviderMirror,
		"--concurrency=" + strconv.Itoa(cmp.Or(own.Concurrency, runner.DefaultConcurrency)), "--check-every=" + cmp.Or(own.CheckEvery.Duration, runner.DefaultCheckEvery).String(),
	}})
	return nil
}

func (s *supervisor) bootMember(ctx context.Context, c *cluster, spec *fleet.Member, etcd store) error {
	gates, inner, err := s.startMemberAPI(ctx, c, spec, etcd)
	if err != nil {
		return err
	}
	admin, err := connect(ctx, c.kubeconfig)
	if err != nil {
		return err
	}
	if err := install.Apply(ctx, admin, sampleRights); err != nil {
		return err
	}
	s.startControllers(inner, gates)
	s.startScheduler(inner, gates)

	config := filepath.Join(c.dir, "nodes.json")
	err = writeJSON(config, node.Config{
		Member: *spec, Kubeconfig: c.kubeconfig, Dir: s.Home.path("members", c.name, "pods"), Keeper: []string{s.Sealift, "local", KeepCommand},
		Port: c.sidePort, Serving: c.pair("server"), ClientCA: c.ca.Cert, ClientName: apiServer,
	})
	if err != nil {
		return err
	}
	s.start(c.name+"/nodes", false, s.Sealift, "local", NodesCommand, config)

	return errors.Join(
		awaitPort(ctx, c.sidePort),
		awaitReadyz(ctx, c.kubeconfig, "https://"+address(c.statusPort)),
		await(ctx, func() error {
			return admin.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "default"}, &corev1.ServiceAccount{})
		}),
	)
}

func join(ctx context.Context, hub client.Client, c *cluster, spec *fleet.Member) error {
	ca, caErr := os.ReadFile(c.ca.Cert)
	id, idErr := install.Identity(ctx, hub)
	admin, err := connect(ctx, c.kubeconfig)
	if err := errors.Join(caErr, idErr, err); err != nil {
		return err
	}
	// A removal that "down" cut short goes on as soon as the hub is back.
	err = await(ctx, func() error {
		var old sealiftv1alpha1.MemberCluster
		if err := hub.Get(ctx, client.ObjectKey{Name: spec.Name}, &old); err != nil || old.DeletionTimestamp == nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("member %s is still being removed", spec.Name)
	})
	if err != nil {
		return err
	}
	token, err := admin.Admit(ctx, id)
	if err != nil {
		return err
	}
	return install.Store(ctx, hub, sealiftv1alpha1.MemberCluster{
		ObjectMeta: metav1.ObjectMeta{Name: spec.Name, Labels: spec.Labels},
		Spec: sealiftv1alpha1.MemberClusterSpec{
			APIEndpoint: "https://" + address(c.linkPort), Provider: sealiftv1alpha1.LocalProvider, Region: spec.Region,
			AdoptedNamespaces: []string{metav1.NamespaceDefault}, AllowOverwrite: true,
		},
	}, install.Credential(spec.Name, token, ca))
}

// RunNodes is the whole program of a member's stand-in nodes.
func RunNodes(ctx context.Context, configFile string) error {
	var config node.Config
	if err := readJSON(configFile, &config); err != nil {
		return err
	}
	return node.Run(ctx, config, Token())
}
