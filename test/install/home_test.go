package install

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestOneClusterJoinedToItself(t *testing.T) {
	s := newSite(t, home)
	s.kubectl(home, "create", "namespace", "lab")
	s.kubectl(home, "create", "secret", "generic", "-n", "lab", "key", "--from-literal=word=sesame")
	refusalsChangeNothing(s)
	podsPassTheRestrictedLevel(s)

	result, stop := s.install("--join", "here")
	s.contains(result.Stdout, "reaches its webhooks and views", "here joined: Kubernetes v1.37.2, 2 of 2 nodes ready")
	s.contains(s.kubectl(home, "get", "deploy", "-n", "sealift-system", "-o", "jsonpath={..image}"), "registry.example.com:5000/sealift:v9")
	probesPass(s)
	eachRunsOnce(s)
	usersGetTheirRoles(s)
	moreKindsCanBeAllowed(s)
	checkFindsFaults(s)

	t.Log("installing again, and uninstalling, harm no job")
	unharmed := s.fill(home)
	s.contains(s.sealift("install", "--join", "here", "--set", "monitoring.grafanaDashboard=true"), "here refreshed")
	s.kubectl(home, "get", "configmap", "-n", "sealift-system", "sealift-dashboard")
	s.sealift("install", "--set", "monitoring.grafanaDashboard=false")
	s.refused(s.fleet.Kubectl(t.Context(), home, "", "get", "configmap", "-n", "sealift-system", "sealift-dashboard"), "not found")
	stop()
	s.refused(s.try("", "check"), "webhooks", "failed", "hub.hostNetwork=true")
	s.refused(s.try("", "uninstall"), "nothing was deleted")
	s.contains(s.sealift("uninstall", "--yes"), "1 running and 1 waiting", "the hub's identity")
	if left := s.kubectl(home, "get", "-A", "-o", "name", "-l", "app.kubernetes.io/part-of=sealift",
		"deployments,services,serviceaccounts,clusterroles,clusterrolebindings,roles,rolebindings,apiservices,validatingwebhookconfigurations,mutatingwebhookconfigurations"); left != "" {
		t.Errorf("these are left:\n%s", left)
	}
	unharmed()
	s.install()
	unharmed()
	s.drain()
}

func refusalsChangeNothing(s site) {
	s.refused(s.try("", "check"), "not installed", `fix: run "sealift install"`)
	s.refused(s.try("", "install", "--as", "nobody"), "nothing was changed", "customresourcedefinitions.apiextensions.k8s.io: get, list, create, patch", "escalate")
	for setting, cause := range map[string]string{
		"hub.replica=3":                      "hub.replica is none of the chart's values",
		"hub.replicas=many":                  "hub.replicas must be of type integer",
		"hub.replicas":                       "is not PATH=VALUE",
		"hub.hostNetwork=true":               "the kubelet has 10250",
		"hub.resources.requests.cpu=-1":      "Deployment sealift-hub",
		"monitoring.prometheusOperator=true": "does not serve PodMonitor",
	} {
		s.refused(s.try("", "install", "--set", setting), cause)
	}
	s.contains(s.sealift("install", "--dry-run"), "kind: Deployment")
	s.refused(s.fleet.Run("install"), "the local fleet's hub")
	if made := s.kubectl(home, "get", "crds,namespaces,clusterroles", "-o", "name"); strings.Contains(made, "sealift-system") || strings.Contains(made, "sealift.dev") || strings.Contains(made, "sealift-view") {
		s.Fatalf("something was changed:\n%s", made)
	}
}

func TestAnOldOrAbsentClusterIsRefused(t *testing.T) {
	t.Parallel()
	s := site{T: t, fleet: testfleet.At(t.TempDir())}
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/version" {
			t.Errorf("it asked for %s %s", r.Method, r.URL)
		}
		fmt.Fprintln(w, `{"gitVersion": "v1.31.4-gke.100"}`)
	}))
	s.refused(s.fleet.Run("install", "--server", old.URL), "nothing was changed", "v1.31.4-gke.100", "1.32 or later")
	old.Close()
	s.refused(s.fleet.Run("install", "--server", old.URL), "nothing was changed", "connection refused")
	s.refused(s.fleet.Run("install"), "name one with --kubeconfig")
}

// podsPassTheRestrictedLevel has the stand-in nodes simulate the chart's pods.
func podsPassTheRestrictedLevel(s site) {
	for _, name := range []string{"sealift-system", "sealift-runner"} {
		s.kubectl(home, "create", "namespace", name)
		s.kubectl(home, "label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
	}
	s.must(s.try("\ufeffhub:\r\n  keepFinished: 24h\r\n", "install", "--wait=false", "-f", "-", "--image", "registry.example.com:5000/sealift:v9"))
	s.kubectl(home, "wait", "deploy", "-A", "-l", "app.kubernetes.io/part-of=sealift", "--for=condition=Available", "--timeout=2m")
	s.contains(s.kubectl(home, "get", "deploy", "-n", "sealift-system", "-o", "jsonpath={..readyReplicas} {..args}"), "2 ", "--listen=:10250", "--keep-finished=24h")
}

func eachRunsOnce(s site) {
	trace := filepath.Join(s.TempDir(), "trace")
	note := func(words string) build.Option { return build.Script("echo " + words + " >> " + trace) }
	secret := func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "key"}}}}
	}
	before := s.kubectl(home, "get", "secret", "-n", "lab", "key", "-o", "yaml")
	for _, job := range []any{build.Job("wrapped", 1, note("wrapped")), build.Job("secretive", 1, secret, note("$word"))} {
		s.must(s.try(build.JSON(job), "submit", "-n", "lab", "-f", "-", "--watch"))
	}
	plain := build.Job("plain", 1, note("plain"))
	plain.Labels = map[string]string{"sealift.dev/queue": "default"}
	s.must(s.tryApply(build.JSON(plain), "-n", "lab"))
	s.kubectl(home, "wait", "-n", "lab", "job/plain", "--for=condition=complete", "--timeout=2m")
	s.sealift("run", "-n", "lab", "--name", "sweep", "--array", "0-1", "--image", "sealift.dev/host", "--", "sh", "-c", "echo index$SEALIFT_ARRAY_INDEX >> "+trace)

	s.kubectl(home, "delete", "job", "-n", "lab", "plain")
	s.sealift("delete", "-n", "lab", "--all")
	s.eventually(func() error {
		return testfleet.Lacks("["+s.kubectl(home, "get", "-A", "resourcebindings,works,jobs", "-o", "name")+"]", "[]")
	})
	text, err := os.ReadFile(trace)
	s.check(err)
	if ran := strings.Join(slices.Sorted(strings.FieldsSeq(string(text))), " "); ran != "index0 index1 plain sesame wrapped" {
		s.Errorf("what ran: %s", ran)
	}
	if after := s.kubectl(home, "get", "secret", "-n", "lab", "key", "-o", "yaml"); after != before {
		s.Errorf("the Secret was\n%s\nand is\n%s", before, after)
	}
}

func usersGetTheirRoles(s site) {
	for role, wanted := range map[string]string{"view": "yes no", "edit": "yes yes", "admin": "yes yes"} {
		s.kubectl(home, "create", "rolebinding", "-n", "lab", role, "--clusterrole", role, "--user", role)
		may := func(verb string) string {
			return strings.TrimSpace(s.fleet.Kubectl(s.Context(), home, "", "auth", "can-i", "-n", "lab", "--as", role, verb, "appwrappers").Stdout)
		}
		s.eventually(func() error { return testfleet.Lacks(may("list")+" "+may("create"), wanted) })
	}
	s.refused(s.fleet.Kubectl(s.Context(), home, "", "auth", "can-i", "--as", "system:serviceaccount:sealift-system:sealift-hub", "patch", "clusterrolebindings"), "no")
}

func moreKindsCanBeAllowed(s site) {
	const policy = "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: p}, spec: {resourceSelectors: [{apiVersion: v1, kind: LimitRange}], placement: {}}}"
	s.contains(s.tryApply(policy, "--dry-run=server").Stderr, "the hub may not read limitranges", "sealift.dev/aggregate-to-templates=true")
	s.must(s.tryApply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: ranges, labels: {sealift.dev/aggregate-to-templates: "true"}},
		rules: [{apiGroups: [""], resources: [limitranges], verbs: [get, list, watch, patch]}]}`))
	s.eventually(func() error { return testfleet.Lacks("["+s.tryApply(policy, "--dry-run=server").Stderr+"]", "[]") })
}

func checkFindsFaults(s site) {
	finds := func(parts ...string) {
		s.Helper()
		s.eventually(func() error {
			return testfleet.Lacks(strings.Join(strings.Fields(s.try("", "check").String()), " "), parts...)
		})
	}
	finds("exit 0", "(hub) webhooks ok", "(hub) certificate ok", "here podgroups ok v1beta1", "here credential ok", "here rights ok", "terraform warning no runner")
	stop := s.start("sealift-runner", "sealift-runner", "--dir="+s.TempDir(), "--terraform=absent")
	finds("terraform warning the runner cannot find absent", "runner.image")
	stop()

	s.submit(build.Wrapper("held", build.Job("held", 1, build.RunFor("1h"))))
	s.says("held", "all pods are ready")
	s.sealift("suspend", "held")
	s.must(s.tryApply(likeKueue))
	s.eventually(func() error {
		return testfleet.Lacks(s.tryApply(build.JSON(build.Job("probe", 1)), "--dry-run=server", "-o", "yaml").Stdout, "suspend: true")
	})
	s.sealift("resume", "held")
	s.says("held", "the member has suspended Job held", "Kueue")
	finds("exit 1", "here kueue failed", "default/held", "managedJobsNamespaceSelector")
	s.sealift("delete", "held")
	s.kubectl(home, "delete", "mutatingadmissionpolicy", "like-kueue")

	s.kubectl(home, "delete", "clusterrole", "sealift-member-workloads")
	s.kubectl(home, "patch", "clusterrole", "sealift-hub", "--type=json", "-p", `[{"op": "remove", "path": "/rules/1/verbs/3"}]`)
	s.kubectl(home, "delete", "validatingwebhookconfiguration", "sealift-hub")
	secret := s.kubectl(home, "get", "membercluster", "here", "-o", "jsonpath={.spec.secretRef.name}")
	s.kubectl(home, "annotate", "secret", "-n", "sealift-system", secret, "--overwrite", "sealift.dev/expires=2020-01-01T00:00:00Z")
	finds("exit 1", "here rights failed the hub may not create, delete, get, list, update, watch configmaps", "member join here --refresh",
		"(hub) rights failed the hub may not delete jobarrays.sealift.dev", "webhooks failed the API server does not call them", "credential failed it expired on 2020-01-01")
	s.sealift("install", "--join", "here")
	finds("exit 0")
}

// likeKueue stands in for a Kueue that admits nothing.
const likeKueue = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: like-kueue}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}]}
  reinvocationPolicy: Never
  mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{suspend: true}}"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: like-kueue}
spec: {policyName: like-kueue}
`

// probesPass asks for the paths that a kubelet would, and trusts what the API server does.
func probesPass(s site) {
	bundle, err := base64.StdEncoding.DecodeString(s.kubectl(home, "get", "apiservice", "v1alpha1.views.sealift.dev", "-o", "jsonpath={.spec.caBundle}"))
	s.check(err)
	authority := filepath.Join(s.TempDir(), "ca.crt")
	s.check(os.WriteFile(authority, bundle, 0o600))
	for path := range strings.FieldsSeq(s.kubectl(home, "get", "deploy", "-n", "sealift-system", "-o", "jsonpath={..httpGet.path}")) {
		s.eventually(func() error {
			return testfleet.Lacks(s.fleet.Kubectl(s.Context(), home, "", "get", "--raw", path, "--server", "https://"+s.address,
				"--certificate-authority", authority, "--tls-server-name", "sealift-hub.sealift-system.svc").String(), "exit 0\nok")
		})
	}
}
