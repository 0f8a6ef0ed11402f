package install

import (
	"path/filepath"
	"testing"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// karmadas are objects that a Karmada has made, for a cluster that has the name of our member.
const karmadas = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: greeting, labels: {propagationpolicy.karmada.io/permanent-id: theirs}}, data: {word: hello}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: theirs}, spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {}}}
---
{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: greeting-configmap},
  spec: {resource: {apiVersion: v1, kind: ConfigMap, namespace: default, name: greeting}, placement: {}}}
`

// A cluster of upstream Cluster API needs no more of its CRD than this.
const clusters = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusters.cluster.x-k8s.io}, spec: {group: cluster.x-k8s.io, scope: Namespaced,
  names: {plural: clusters, kind: Cluster}, versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusterclasses.cluster.x-k8s.io}, spec: {group: cluster.x-k8s.io, scope: Namespaced,
  names: {plural: clusterclasses, kind: ClusterClass}, versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// TestBesideUpstream has AppWrapper's and Karmada's own CRDs, and none of their controllers.
func TestBesideUpstream(t *testing.T) {
	s := newSite(t, home, far)
	bin := filepath.Join(testfleet.Root(), "bin")
	s.kubectl(home, "apply", "--server-side", "-f", bin+"/appwrapper-crds/", "-f", bin+"/karmada-crds/work", "-f", bin+"/karmada-crds/policy")
	s.must(s.tryApply(clusters))
	s.kubectl(home, "wait", "crds", "--all", "--for=condition=Established")
	s.must(s.tryApply(karmadas))
	s.must(s.tryApply(build.JSON(build.Wrapper("theirs", build.Job("theirs", 1)))))
	versions := func() string {
		const version = "-o=jsonpath={.items[*].metadata.resourceVersion}"
		return s.kubectl(home, "get", "crds", "-l", "app.kubernetes.io/part-of!=sealift", version) + " " +
			s.kubectl(home, "get", "configmap/greeting", "propagationpolicy/theirs", "resourcebinding/greeting-configmap", "appwrapper/theirs", version)
	}
	before := versions()

	s.helm("install", "sealift", chartDir, "--create-namespace", s.outside())
	s.helm("uninstall", "sealift")
	result, stop := s.install()
	s.contains(result.Stderr, "upstream AppWrapper is installed", "Karmada's CRDs are installed")
	s.sealift("member", "join", far, "--member-kubeconfig", s.fleet.Kubeconfig(far), "--adopt-namespace", "default")
	s.says("theirs", "managed by workload.codeflare.dev/appwrapper-controller")

	t.Log("in a namespace that has opted in, a job runs through a retry, with its ConfigMap")
	s.kubectl(home, "label", "namespace", "default", "sealift.dev/enabled=true")
	job := build.YAML(`{apiVersion: batch/v1, kind: Job, metadata: {name: ours}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never,
		containers: [{name: main, image: sealift.dev/host, envFrom: [{configMapRef: {name: greeting}}], command: [sh, -c, 'echo $word; test $SEALIFT_ATTEMPT = 2']}]}}}}`)
	wrapper := build.JSON(build.With(build.Wrapper("ours", job), "retryPausePeriodDuration", "0s"))
	s.eventually(func() error {
		return testfleet.Lacks(s.tryApply(wrapper, "--dry-run=server", "-o", "yaml").String(), "managedBy: sealift.dev/hub")
	})
	s.must(s.tryApply(wrapper))
	s.sealift("wait", "ours")
	s.contains(s.sealift("logs", "ours"), "hello")
	s.says("ours", "attempt 2")
	s.refused(s.fleet.Kubectl(t.Context(), home, "", "patch", "resourcebinding", "ours-appwrapper", "--subresource=status", "--type=merge", "-p", `{"status": {"aggregatedStatus": []}}`),
		"only Sealift's hub may write it")
	s.sealift("delete", "ours")
	s.kubectl(home, "label", "namespace", "default", "sealift.dev/enabled-")
	s.contains(s.sealift("run", "--image", "sealift.dev/host", "--", "echo", "anywhere"), "anywhere")
	if after := versions(); after != before {
		t.Errorf("upstream's CRDs and objects had the versions %s, and have %s", before, after)
	}

	t.Log("a hub that is down holds up none of upstream's objects")
	stop()
	s.must(s.tryApply(build.JSON(build.Wrapper("more", build.Job("more", 1)))))
	s.kubectl(home, "patch", "propagationpolicy", "theirs", "--type=merge", "-p", `{"spec": {"priority": 3}}`)
	s.kubectl(home, "patch", "resourcebinding", "greeting-configmap", "--type=merge", "-p", `{"spec": {"replicas": 3}}`)
	s.must(s.tryApply("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: theirs}, spec: {}}"))
	s.must(s.tryApply("{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: theirs}, spec: {}}"))
	s.must(s.tryApply(build.JSON(build.Job("unlabelled", 1))))
	s.refused(s.tryApply("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: joining, labels: {sealift.dev/join: 'true'}}, spec: {}}"), "failed calling webhook")
}
