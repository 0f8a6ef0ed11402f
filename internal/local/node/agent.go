// Package node is the stand-in for a local member's kubelets. It registers the
// nodes, keeps their leases, runs or simulates their pods and serves their logs and streams.
// It is the only part of a local member that is not real Kubernetes.
package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/local/fleet"
	"sealift.dev/sealift/internal/local/pki"
	"sealift.dev/sealift/internal/member"
)

// Config is all that one member's agent is told.
type Config struct {
	Member     fleet.Member
	Kubeconfig string
	// Dir holds a folder for each pod.
	Dir string
	// The server of logs and streams listens on Port, and answers only to a certificate of ClientName from ClientCA.
	Port       int
	Serving    pki.Pair
	ClientCA   string
	ClientName string
	// Keeper is the program that host containers run under.
	Keeper []string
}

type agent struct {
	Config

	client kubernetes.Interface
	pods   cache.SharedIndexInformer
	token  *os.File

	mu    sync.Mutex
	nodes map[string]*node
	runs  map[types.UID]*podRun
}

// Run stands in for a member's nodes until ctx ends. Host containers hold token open for as long as they run.
func Run(ctx context.Context, config Config, token *os.File) error {
	rest, err := clientcmd.BuildConfigFromFlags("", config.Kubeconfig)
	if err != nil {
		return err
	}
	rest.QPS, rest.ContentType = -1, runtime.ContentTypeProtobuf
	a := &agent{Config: config, token: token, nodes: map[string]*node{}, runs: map[types.UID]*podRun{}}
	if a.client, err = kubernetes.NewForConfig(rest); err != nil {
		return err
	}
	if err := a.register(ctx); err != nil {
		return fmt.Errorf("registering the nodes: %w", err)
	}

	nodes := coreinformers.NewNodeInformer(a.client, 0, nil)
	a.pods = coreinformers.NewFilteredPodInformer(a.client, metav1.NamespaceAll, 0, nil, func(options *metav1.ListOptions) { options.FieldSelector = "spec.nodeName!=" })
	go nodes.RunWithContext(ctx)
	go a.pods.RunWithContext(ctx)
	err = errors.Join(
		informer.Follow(ctx, nodes, func(object *corev1.Node, gone bool) { a.seeNode(ctx, object, gone) }),
		informer.Follow(ctx, a.pods, a.seePod),
	)
	if err != nil {
		return err
	}
	a.sweepFolders()
	return a.serve(ctx)
}

func (a *agent) seePod(pod *corev1.Pod, gone bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	run := a.runs[pod.UID]
	switch n := a.nodes[pod.Spec.NodeName]; {
	case gone:
		if delete(a.runs, pod.UID); run != nil {
			run.vanish()
		}
		go a.removeFolder(pod.UID, run)
	case run != nil:
		run.see(pod)
	case n != nil && n.life != nil:
		a.runs[pod.UID] = a.startPod(n, pod)
	}
}

// revive picks up the pods of a node that has come back.
func (a *agent) revive(n *node) {
	for _, pod := range member.Typed[*corev1.Pod](a.pods.GetStore().List()) {
		if pod.Spec.NodeName == n.Name {
			a.runs[pod.UID] = a.startPod(n, pod)
		}
	}
}

func (a *agent) folder(pod types.UID) string { return filepath.Join(a.Dir, string(pod)) }

func (a *agent) removeFolder(pod types.UID, run *podRun) {
	if run != nil {
		<-run.done
	}
	_ = os.RemoveAll(a.folder(pod)) // What is left goes at the next start, or with the fleet.
}

// sweepFolders removes those of pods that went while the agent was not running.
func (a *agent) sweepFolders() {
	entries, _ := os.ReadDir(a.Dir)
	kept := map[string]bool{}
	for _, pod := range member.Typed[*corev1.Pod](a.pods.GetStore().List()) {
		kept[string(pod.UID)] = true
	}
	for _, entry := range entries {
		if !kept[entry.Name()] {
			a.removeFolder(types.UID(entry.Name()), nil)
		}
	}
}
