package availability

import (
	"context"
	"sync"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sealift.dev/sealift/internal/informer"
	"sealift.dev/sealift/internal/workload"
	"sealift.dev/sealift/test/testfleet"
)

// witness follows every pod of the members, without the hub.
type witness struct {
	mu sync.Mutex
	// live has, by member, the GPUs of each pod that has not ended, bound or not. most is the highest that their sum has been.
	live map[string]map[types.UID]int64
	most map[string]int64
	// seen has MEMBER/POD for each that there has ever been.
	seen sets.Set[string]
}

func (w world) witness() *witness {
	ctx, stop := context.WithCancel(w.Context())
	w.Cleanup(stop)
	all := &witness{live: map[string]map[types.UID]int64{east: {}, west: {}}, most: map[string]int64{}, seen: sets.New[string]()}
	for _, member := range members {
		pods := coreinformers.NewPodInformer(kubernetes.NewForConfigOrDie(w.fleet.Config(w, member)), metav1.NamespaceDefault, 0, nil)
		go pods.RunWithContext(ctx)
		w.check(informer.Follow(ctx, pods, func(pod *corev1.Pod, gone bool) { all.see(member, pod, gone) }))
	}
	return all
}

func (all *witness) see(member string, pod *corev1.Pod, gone bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.seen.Insert(member + "/" + pod.Name)
	if all.live[member][pod.UID] = new(workload.PodRequest(pod)[workload.GPU]).Value(); gone || workload.Ended(pod) {
		delete(all.live[member], pod.UID)
	}
	var sum int64
	for _, gpus := range all.live[member] {
		sum += gpus
	}
	all.most[member] = max(all.most[member], sum)
}

func (all *witness) pods() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return sets.List(all.seen)
}

// stillness returns a function that wants no pod to have come since, and every object that was on a member to be there yet.
func (w world) stillness() func() {
	census := func() (all []string) {
		for _, member := range members {
			all = append(all, w.kubectl(member, "", "get", "pods,jobs,podgroups,deployments,configmaps", "-o",
				`jsonpath={range .items[*]}{.kind} {.metadata.name} {.metadata.uid} {.metadata.deletionTimestamp}{"\n"}{end}`))
		}
		return all
	}
	witness := w.witness()
	objects, pods := census(), witness.pods()
	return func() {
		w.Helper()
		if diff := cmp.Diff(objects, census()) + cmp.Diff(pods, witness.pods()); diff != "" {
			w.Fatalf("the members have changed (-before +after):\n%s", diff)
		}
	}
}

// serves waits for the one pod of a Deployment to run on a member, and for the other member to have none.
func (w world) serves(name, member string) {
	w.Helper()
	w.eventually(func() error {
		where := ""
		for _, each := range members {
			var pods corev1.PodList
			w.check(w.fleet.Client(w, each).List(w.Context(), &pods, client.MatchingLabels{"app": name}))
			for _, pod := range pods.Items {
				where += each + " " + string(pod.Status.Phase)
			}
		}
		return testfleet.Lacks("["+where+"]", "["+member+" Running]")
	})
}
