package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestDependenciesTravelWithTheirJobs(t *testing.T) {
	const password = "correct-horse-battery"
	s := shared(t).space("needy")
	needs := podSpec(`{serviceAccountName: trainer, volumes: [{name: a, configMap: {name: settings}}, {name: b, configMap: {name: extra, optional: true}}],
		containers: [{name: main, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: key}}]}]}`)
	wrapper := func(name string) *workloadv1beta2.AppWrapper {
		return build.Wrapper(name, build.Job(name, 1, needs, roomy.on(beta), build.Script(`echo "value $value, key of ${#password}"; sleep 3600`)))
	}
	first := s.run(wrapper("first"))
	first.says("ServiceAccount trainer, ConfigMap settings, Secret key")
	s.put("hub", configMap("settings", "one"), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: trainer}, imagePullSecrets: [{name: pull}]}",
		`{apiVersion: v1, kind: Secret, metadata: {name: pull}, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}`)
	first.says("its pods need Secret key;")
	equal(s.world, "the members of a job that waits", s.thing("appwrapper", "first").binding().read("{.spec.clusters}"), "")

	s.put("hub", "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {password: "+password+"}}")
	first.ready(1)
	s.eventually(func() error { return testfleet.Lacks(first.do("logs"), "value one, key of 21") })
	all := []thing{s.thing("configmap", "settings"), s.thing("secret", "key"), s.thing("secret", "pull"), s.thing("serviceaccount", "trainer")}
	version := func(t thing) int {
		number, err := strconv.Atoi(t.on(beta).read("{.metadata.resourceVersion}"))
		s.check(err)
		return number
	}
	for _, dependency := range all {
		if version(dependency) > version(s.thing("job", "first")) {
			t.Errorf("%s arrived after the Job", dependency.key)
		}
		equal(s.world, "the copy on another member", dependency.on(alpha).read("{.kind}"), gone)
	}

	all[0].patch("{data: {value: two}}").on(beta).has("{.data.value}", "two")
	all[1].patch("{stringData: {password: "+password+"-2}}").on(beta).has("{.data.password}", base64.StdEncoding.EncodeToString([]byte(password+"-2")))
	s.put("hub", configMap("extra", "late"))
	s.thing("configmap", "extra").on(beta).exists()

	second := s.run(wrapper("second"))
	second.ready(1)
	all[0].binding().has("{.spec.requiredBy[*].name}", "first-appwrapper second-appwrapper")
	hubLog, err := os.ReadFile(filepath.Join(s.fleet.Home, "logs", "hub.log"))
	s.check(err)
	seen := string(hubLog) + s.kubectl("hub", "get", "works,resourcebindings,events", "-A", "-o", "yaml") + s.sealift("describe", "-n", s.name, "secret/key")
	s.contains(seen, "key-secret")
	for _, form := range []string{password, base64.StdEncoding.EncodeToString([]byte(password))} {
		if strings.Contains(seen, form) {
			t.Errorf("a Work, binding, event or log holds the Secret's data as %s", form)
		}
	}

	first.do("delete")
	all[0].binding().has("{.spec.requiredBy[*].name}", "second-appwrapper")
	all[0].on(beta).exists()
	second.do("delete")
	for _, dependency := range all {
		dependency.on(beta).goes()
		dependency.binding().goes()
		dependency.exists()
	}
}

func TestMembersOwnObjectsAreUsedAsTheyAre(t *testing.T) {
	s := shared(t).space("owned")
	s.apply(plain, `{apiVersion: v1, kind: Namespace, metadata: {name: owned, labels: {sealift.dev/managed: "true"}}}`)
	s.put(plain, configMap("site", "plain's"), configMap("clash", "plain's"))
	s.thing("configmap", "site").on(plain).patch("{metadata: {labels: {sealift.dev/member-owned: 'true'}}}")
	uses := func(name string, on build.Option) job {
		return s.run(build.Wrapper(name, build.Job(name, 1, podSpec("containers: [{name: main, envFrom: [{configMapRef: {name: "+name+"}}]}]"), on, build.Script("echo $value"))))
	}
	site := uses("site", roomy.anywhere())
	site.reaches(succeeded)
	s.contains(site.do("logs"), "plain's")

	// One that is not offered is neither used nor replaced.
	s.put("hub", configMap("clash", "hub's"), "{apiVersion: v1, kind: Secret, metadata: {name: keys}, type: cluster.x-k8s.io/secret}")
	clash := uses("clash", roomy.on(plain))
	s.contains(clash.withdrawn(1, workloadv1beta2.ReasonDependencyMissing).Message, "ConfigMap clash cannot be brought along", "already has one of that name")
	s.thing("configmap", "clash").on(plain).has("{.data.value}", "plain's")
	s.run(build.Wrapper("keys", build.Job("keys", 1, podSpec("volumes: [{name: a, secret: {secretName: keys}}]")))).says("Secret keys (the hub's is of a type that never travels)")
}

func TestPropagateDeps(t *testing.T) {
	s := shared(t).space("with-deps")
	s.put("hub", configMap("settings", "one"), build.Deployment("web", 1, roomy.anywhere(), podSpec("volumes: [{name: a, configMap: {name: settings}}]")),
		policyFor("apps/v1", "Deployment", "web", "propagateDeps: true, placement: {"+onlyOn(alpha)+"}"))
	settings := s.thing("configmap", "settings")
	s.thing("deployment", "web").has("{.status.availableReplicas}", "1")
	settings.binding().has("{.spec.requiredBy[0].name} {.spec.requiredBy[0].clusters[*].name}", "web-deployment alpha")
	s.thing("propagationpolicy", "web-deployment").patch("{spec: {placement: {" + onlyOn(plain) + "}}}")
	settings.on(plain).exists().on(alpha).goes()
	s.thing("propagationpolicy", "web-deployment").patch("{spec: {propagateDeps: false}}")
	settings.on(plain).goes()
}

func TestAClaimStaysTheHubsWhileNothingUsesIt(t *testing.T) {
	s := shared(t).space("resting")
	storageAt(s.world, plain, "resting", "pool", roomy.name)
	s.put("hub", claim("data"), build.Deployment("db", 1, roomy.anywhere(), mounts("data")), policyFor("apps/v1", "Deployment", "db", "propagateDeps: true, placement: {"+onlyOn(plain)+", "+aggregated+"}"))
	db, data := s.thing("deployment", "db"), s.thing("persistentvolumeclaim", "data")
	data.has(`{.metadata.annotations.sealift\.dev/has-data} {.status.phase}`, "true Bound")
	db.patch("{spec: {replicas: 0}}").on(plain).goes()
	data.binding().has("{.spec.requiredBy}", "")

	// The other member could make a claim of that name, but it would be empty.
	storageAt(s.world, alpha, "resting", "pool", roomy.name)
	s.run(build.Wrapper("reader", build.Job("reader", 1, roomy.on(alpha), mounts("data")))).says("alpha", "has no PersistentVolumeClaim data")
	data.delete().on(plain).goes()
}

func TestASuspendedJobHoldsNothingAndAnEndedOneStaysEnded(t *testing.T) {
	s := shared(t).space("paused")
	template := build.Job("once", 1, roomy.anywhere(), build.GPUs(1), build.RunFor("0s"))
	template.Spec.Suspend = new(true)
	s.put("hub", template, policyFor("batch/v1", "Job", "once", "placement: {"+onlyOn(plain)+", "+aggregated+"}"))
	once := s.thing("job", "once").says("it is suspended").has("{.status.conditions[*].type}", "Suspended").placed("")
	once.patch("{spec: {suspend: false}}").has("{.status.conditions[*].type}", "SuccessCriteriaMet Complete")

	once.binding().delete().goes()
	// The hub has seen the binding go by the time that it has delivered a later template.
	s.put("hub", configMap("later", "1"), policyFor("v1", "ConfigMap", "later", "placement: {"+onlyOn(plain)+"}"))
	later := s.thing("configmap", "later").on(plain).exists()
	equal(s.world, "the binding of a Job that has ended", once.binding().read("{.kind}"), gone)
	later.patch("{metadata: {labels: {sealift.dev/hub: null}}, data: {value: drift}}").has("{.data.value}", "1")
}
