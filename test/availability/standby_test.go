package availability

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/discovery"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

const viewsRoot = "/apis/views.sealift.dev/v1alpha1/"

// web is a Deployment of one pod, and the policy that puts it on a member.
func web(member string) string {
	return build.JSON(build.Deployment("web", 1)) + `
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement: {clusterAffinity: {clusterNames: [` + member + `]}}`
}

const extras = `
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: shared}
value: 1
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: shared}
spec:
  resourceSelectors: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, name: shared}]
  placement: {}
---
apiVersion: cloudresources.appvia.io/v2beta1
kind: ProvisioningPolicy
metadata: {name: small}
spec: {cloud: local, scope: {allWorkspaces: true, allStages: true}, clusterLimits: {perWorkspace: {maxClusters: 3}}}`

// view posts a body, if it is given one.
func (w world) view(path, body string) (string, error) {
	api := discovery.NewDiscoveryClientForConfigOrDie(w.fleet.Config(w, "hub")).RESTClient()
	request := api.Get()
	if body != "" {
		request = api.Post().Body([]byte(body))
	}
	text, err := request.AbsPath(viewsRoot + path).DoRaw(w.Context())
	return string(text), err
}

func standbyAnswers(w world) {
	w.wantLeader(first)
	// The standby admits all this too.
	w.route(second)
	w.apply(web(west) + "\n---" + extras)
	w.submit(long("done", 8, west, build.Script("echo finished; sleep 2")), long("talks", 8, east, build.Script("echo hello; exec sleep 3600")))
	w.runs(1, "talks")
	large := long("large", 8, east)
	large.Spec = build.Wrapper("large", build.Job("large", 2, build.GPUs(8))).Spec
	w.submit(large, long("behind", 8, east), long("oversize", 9, ""))
	w.says("done", "succeeded on west")

	questions := []struct{ path, body, says string }{
		{"namespaces/default/gangs/talks", "", "all pods are ready"},
		{"namespaces/default/gangs/talks/log", "", "hello"},
		{"namespaces/default/gangs/done", "", "succeeded on west"},
		{"namespaces/default/gangs/done/log", "", "finished"},
		{"namespaces/default/gangs/large", "", "1st in queue"},
		{"namespaces/default/gangs/behind", "", "its room is held for default/large"},
		{"namespaces/default/gangs/oversize", "", "can never fit"},
		{"namespaces/default/gangs", build.JSON(long("trial", 8, west)), "would start on west"},
		{"namespaces/default/propagations/web-deployment", "", "is healthy"},
		{"clusterpropagations/shared-priorityclass", "", "is healthy"},
		{"namespaces/default/workspacelimits/default", "", "small"},
		{"memberusages", "", `"nvidia.com/gpu":"8"`},
		{"jobsummaries", "", "oversize"},
		{"gpumodels", "", "H100"},
	}
	for _, question := range questions {
		// Each replica's watches have their own pace.
		w.eventually(func() error {
			var answers [2]string
			var errs [2]error
			for i, replica := range []string{first, second} {
				w.route(replica)
				answers[i], errs[i] = w.view(question.path, question.body)
			}
			if diff := cmp.Diff(answers[0], answers[1]); diff != "" {
				return fmt.Errorf("%s (-leader +standby):\n%s", question.path, diff)
			}
			return errors.Join(errs[0], errs[1], testfleet.Lacks(answers[1], question.says))
		})
	}
	w.check(testfleet.Lacks(w.sealift("exec", "talks", "--", "sh", "-c", "echo on $SEALIFT_MEMBER"), "on east"))

	// The books grow while a job runs, so they are compared once none does.
	w.kubectl("hub", "", "delete", "priorityclass", "shared")
	w.clear()
	var hours [2]float64
	for i, replica := range []string{first, second} {
		w.route(replica)
		var report viewsv1alpha1.UsageReport
		text, err := w.view("usages", "")
		w.check(errors.Join(err, json.Unmarshal([]byte(text), &report)))
		for _, item := range report.Items {
			hours[i] += item.GPUHours
		}
	}
	// Each replica times the end of a deleted job by its own watch.
	if hours[0] == 0 || math.Abs(hours[0]-hours[1]) > hours[0]/10 {
		w.Errorf("the leader counts %v GPU hours, and the standby %v", hours[0], hours[1])
	}
	w.wantLeader(first)
}
