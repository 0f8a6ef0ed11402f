package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/klog/v2"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	"sealift.dev/sealift/internal/install"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/local/provider"
)

// planesFile has the name of each control plane that the provider has started, by the UID of its LocalControlPlane.
const planesFile = "planes.json"

// planes are the control planes that come and go while the fleet runs. Each has an etcd of its own, so that nothing of it stays.
type planes struct {
	s *supervisor

	mu      sync.Mutex
	names   map[types.UID]string
	running map[types.UID]*plane
}

type plane struct {
	provider.Plane
	unlink context.CancelFunc
}

func (h Home) planeNames() ([]string, error) {
	var names map[types.UID]string
	err := readJSON(h.state(planesFile), &names)
	return slices.Sorted(maps.Values(names)), err
}

// provide runs the provider until ctx ends. On a hub that has upstream's CRDs, it has nothing to do.
func (s *supervisor) provide(ctx context.Context) {
	config, err := restConfig(s.Home.Kubeconfig(), "")
	if err == nil && s.Fleet.Hub.Mode() == install.Standalone {
		config.Timeout = 0
		err = provider.Run(ctx, config, s.planes)
	}
	if err != nil {
		klog.FromContext(ctx).Error(err, "The local provider has stopped")
	}
}

// claim records a plane's name before any of its files exist. That is its Cluster's, unless something else has it.
func (p *planes) claim(uid types.UID, name string) (string, *plane, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.names[uid] != "" {
		return p.names[uid], p.running[uid], nil
	}
	if name == fleet.HubName || slices.Contains(slices.Collect(maps.Values(p.names)), name) || slices.ContainsFunc(p.s.Fleet.Members, func(m fleet.Member) bool { return m.Name == name }) {
		name += "-" + string(uid[:8])
	}
	p.names[uid] = name
	return name, nil, writeJSON(p.s.Home.state(planesFile), p.names)
}

func (p *planes) Start(ctx context.Context, uid types.UID, name string) (provider.Plane, error) {
	name, started, err := p.claim(uid, name)
	if err == nil && started == nil {
		linked, unlink := context.WithCancel(context.WithoutCancel(ctx))
		started = &plane{unlink: unlink}
		if started.Plane, err = p.boot(ctx, linked, name); err != nil {
			p.halt(name, started, false)
		}
	}
	if err != nil {
		return provider.Plane{}, fmt.Errorf("starting the control plane of %s: %w", name, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[uid] = started
	return started.Plane, nil
}

// boot gives the hub's way in as the plane's address, so that "local cut" works on it.
func (p *planes) boot(ctx, linked context.Context, name string) (provider.Plane, error) {
	s := p.s
	c, err := s.newCluster(ctx, name, s.Home.memberKubeconfig(name))
	if err != nil {
		return provider.Plane{}, err
	}
	etcd, err := s.startStore(ctx, name+"/", c.dir)
	if err := errors.Join(err, s.startLink(linked, c), s.ports.save(s.Home.state("ports.json"))); err != nil {
		return provider.Plane{}, err
	}
	if err := s.bootMember(ctx, c, &fleet.Member{Name: name}, etcd); err != nil {
		return provider.Plane{}, err
	}
	started := provider.Plane{Endpoint: clusterv1beta1.Endpoint{Host: loopback, Port: int32(c.linkPort)}}
	var errs [3]error
	var config clientcmdapi.Config
	config, errs[0] = c.config("https://"+address(c.linkPort), c.admin())
	started.Kubeconfig, errs[1] = clientcmd.Write(config)
	started.Admin, errs[2] = restConfig(c.kubeconfig, "")
	return started, errors.Join(errs[:]...)
}

// halt takes nil for a plane that is not running.
func (p *planes) halt(name string, started *plane, forGood bool) {
	if p.s.group.Stop(name + "/"); started != nil {
		started.unlink()
	}
	p.s.ports.release(name+"/", forGood)
}

func (p *planes) Remove(uid types.UID) error {
	p.mu.Lock()
	name, started := p.names[uid], p.running[uid]
	delete(p.running, uid)
	p.mu.Unlock()
	if name == "" {
		return nil
	}
	p.halt(name, started, true)
	h := p.s.Home
	logs, err := filepath.Glob(h.log(name + "/*"))
	for _, path := range append(logs, h.path("members", name), h.state("clusters", name), h.cutMark(name)) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	if err := errors.Join(err, p.s.ports.save(h.state("ports.json"))); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.names, uid)
	return writeJSON(h.state(planesFile), p.names)
}

func (p *planes) Known() []types.UID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.names))
}
