package e2e

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/samples"
	"sealift.dev/sealift/test/testfleet"
)

// marked is a secret that nothing may show.
const marked = "hunter2-Qx7-never-shown"

// TestCloudResources has a fleet of its own, with the real Terraform. The steps that disturb the runner go first, one at a time.
func TestCloudResources(t *testing.T) {
	t.Parallel()
	server := privateGit(t, "git-"+marked)
	f := testfleet.New(t).Up(t, fmt.Sprintf(`{members: [{name: home, nodes: [{capacity: {cpu: 8, nvidia.com/gpu: 8}}]}], runner: %s, hub: {moduleSources: ["file://%s", %q]}}`,
		build.JSON(testfleet.Runner(t)), os.TempDir(), server))
	world{t, f}.asInstalled()
	step := func(name string, alone bool, run func(lab)) {
		t.Run(name, func(t *testing.T) {
			if !alone {
				t.Parallel()
			}
			l := lab{world{t, f}.space("ws-" + name), name, t.TempDir(), testfleet.NewRepository(t, "test/e2e/testdata/modules")}
			l.Cleanup(func() {
				if t.Failed() {
					t.Log(f.Kubectl(context.WithoutCancel(t.Context()), "hub", "", "get", "cloudresources", "-n", l.name, "-o", "yaml"))
				}
			})
			run(l)
			l.leavesNothing()
		})
	}
	step("killed", true, runnerIsKilled)
	step("rivals", true, runnersTakeTurns)
	for name, run := range map[string]func(lab){
		"example": exampleReachesAJob, "secrets": secretsStayHidden, "approval": approvalIsExact, "refusals": plansRefuse, "drift": providerDrifts,
		"component": resourceAsComponent, "versions": versionsAreWatched, "failures": failuresKeepTheState,
		"private": func(l lab) { privateRepository(l, server) },
	} {
		step(name, false, run)
	}
}

// lab is a workspace with a plan of its name, a folder for modules to work in, and a repository of testdata/modules.
type lab struct {
	space
	workspace, dir string
	modules        testfleet.Repository
}

// plan offers the module probe, with some YAML laid over its spec.
func (l lab) plan(over string) thing {
	l.Helper()
	var plan cloudv2beta1.CloudResourcePlan
	for _, text := range []string{fmt.Sprintf(`{description: probe, cloud: local, allocation: {type: workspaces, workspaces: [%s]}, template: {source: "git::file://%s//probe", revision: v1.0.0, variables: {dir: %q}},
		policies: [{path: create, editable: true}, {path: destroy, editable: true}, {path: identity, editable: true}, {path: text, editable: true}]}`, l.workspace, l.modules.Dir, l.dir), over} {
		l.check(yaml.UnmarshalStrict([]byte(text), &plan.Spec))
	}
	l.put("hub", fmt.Sprintf("{apiVersion: cloudresources.appvia.io/v2beta1, kind: CloudResourcePlan, metadata: {name: %s}, spec: %s}", l.workspace, build.JSON(plan.Spec)))
	return thing{l.world, "hub", "cloudresourceplan", client.ObjectKey{Name: l.workspace}}
}

func (l lab) manifest(name, spec string) string {
	return fmt.Sprintf("{apiVersion: sealift.dev/v1alpha1, kind: CloudResource, metadata: {name: %s}, spec: {plan: %s, %s}}", name, l.workspace, spec)
}

func (l lab) resource(name, spec string) thing {
	l.Helper()
	l.put("hub", l.manifest(name, spec))
	return l.thing("cloudresource", name)
}

// stands waits for a CloudResource's status to be about its present spec.
func (t thing) stands(status string) thing {
	t.Helper()
	return t.has("{.status.status} {.status.lastReconcile.generation}", status+" "+t.read("{.metadata.generation}"))
}

func (t thing) refresh() thing {
	t.Helper()
	return t.patch("{metadata: {annotations: {appvia.io/refresh: " + strconv.Quote(t.read("{.metadata.resourceVersion}")) + "}}}")
}

func (t thing) do(args ...string) testfleet.Result {
	return t.fleet.Run(append(args, "-n", t.key.Namespace, t.key.Name)...)
}

// file gives one in the lab's folder.
func (l lab) file(name string) string {
	text, err := os.ReadFile(filepath.Join(l.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return gone
	}
	return string(text)
}

func (l lab) holds(name, want string) {
	l.Helper()
	l.eventually(func() error { return testfleet.Lacks("["+l.file(name)+"]", "["+want+"]") })
}

func (l lab) write(name, text string) {
	l.check(os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600))
}

// leavesNothing deletes the lab's resources, and wants no state, task, lock or folder of theirs to stay.
func (l lab) leavesNothing() {
	uids := strings.Fields(l.kubectl("hub", "get", "cloudresources", "-n", l.name, "-o", "jsonpath={..metadata.uid}"))
	l.kubectl("hub", "delete", "cloudresources", "-n", l.name, "--all", "--timeout", testfleet.Patience.String())
	folders, _ := filepath.Glob(filepath.Join(l.fleet.Home, "state", "runner", "runs", "*"))
	left := l.kubectl("hub", "get", "secrets,leases", "-A", "--show-labels") + strings.Join(folders, "\n")
	for _, uid := range uids {
		if strings.Contains(left, uid) {
			l.Errorf("something of %s is left:\n%s", uid, left)
		}
	}
}

func exampleReachesAJob(l lab) {
	repository := testfleet.NewRepository(l, "examples/folder-module")
	l.put("hub", strings.NewReplacer("${REPO}", repository.Dir, "${PARENT}", l.dir).Replace(samples.Example(l, "cloud-resource.yaml")))
	resource, folder := l.thing("cloudresource", "results").says("is Pending: it waits for Secret ws-example/folder-key, which its input key is read from"), filepath.Join(l.dir, "first-run")
	script, finish := l.gate()
	j := l.run(build.Wrapper("user", build.Job("user", 1, build.GPUs(8), build.Script(`echo "$path $authorization"; `+script), secretEnv("results"))))
	j.says("CloudResource results is Pending: it waits for Secret")
	l.submit(build.Wrapper("other", build.Job("other", 1, build.GPUs(8), build.RunFor("0s")))).reaches(succeeded)

	l.kubectl("hub", "create", "secret", "generic", "-n", l.name, "folder-key", "--from-literal=key=opens-it")
	j.ready(1)
	equal(l.world, "the folder", l.file("first-run"), "")
	l.thing("secret", "results").has(`{.metadata.labels.example\.com/sort}`, "folder")
	l.contains(strings.Join(strings.Fields(resource.do("describe").Stdout), " "), "Status: Success", "VALUE path "+folder+" authorization (sensitive; only in the Secret)")
	l.contains(resource.do("logs").Stdout, "terraform_data.folder: create is done")
	l.contains(l.sealift("resource", "list", "-n", l.name), "results", "v1.0.0", "Success")

	l.kubectl("hub", "delete", "cloudresourceplan", "folder")
	l.check(os.RemoveAll(repository.Dir))
	resource.delete().says("once nothing uses it; job user still may")
	equal(l.world, "the folder", l.file("first-run"), "")
	finish()
	resource.goes()
	equal(l.world, "the folder", l.file("first-run"), gone)
	l.contains(j.do("logs"), folder+" Bearer opens-it")
	l.thing("secret", "results").goes()
}

func secretEnv(name string) build.Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}}
	}
}

func resourceAsComponent(l lab) {
	l.plan("")
	component := build.YAML(l.manifest("own", "variables: {text: hello, create: echo made >> log, destroy: echo removed >> log}"))
	pods := build.Job("owner", 1, secretEnv("own"), build.Script(`echo "$text $SEALIFT_ATTEMPT"; test $SEALIFT_ATTEMPT = 2`))
	j := l.run(build.With(build.Wrapper("owner", component, pods), "failureGracePeriodDuration", "0s", "retryPausePeriodDuration", "0s"))
	j.reaches(succeeded)
	l.contains(j.do("logs"), "hello 2")
	equal(l.world, "what was done", l.file("log"), "made\n")
	j.do("delete")
	l.thing("cloudresource", "own").goes()
	equal(l.world, "what was done", l.file("log"), "made\nremoved\n")

	// One that nothing names is waited for too, and goes with the job's other components.
	j = l.run(build.With(build.Wrapper("brief", component, build.Job("brief", 1, build.Script("tail -1 "+l.dir+"/log | grep made"))), "successTTLDuration", "1s", "retryLimit", "0"))
	j.reaches(succeeded)
	l.holds("log", "made\nremoved\nmade\nremoved\n")

	bad := build.Wrapper("bad", build.YAML(l.manifest("bad", "variables: {dir: /}")), pods)
	bad.Namespace = l.name
	l.refused(l.try(bad), "spec.variables[dir]", "locks it")
}

func approvalIsExact(l lab) {
	l.plan("")
	const literal, digest = "${file(\"/etc/passwd\")} %{ if true }'q' $(id) \\n\nsecond line", "{.status.proposal.digest}"
	resource := l.resource("gated", "approval: Manual, variables: {text: draft, create: echo made >> log}").stands("ActionRequired")
	stale := resource.read(digest)
	shown := resource.do("resource", "approve")
	l.refused(shown, "nothing was approved")
	l.contains(shown.Stdout, "3 to create", "create terraform_data.note", `"text":"draft"`, stale)

	resource.patch(fmt.Sprintf("{metadata: {annotations: {sealift.dev/approved: %q}}, spec: {variables: {text: %q}}}", stale, literal)).stands("ActionRequired")
	l.refused(resource.do("resource", "approve", "--digest", stale), "those changes are void")
	equal(l.world, "what was done", l.file("log"), gone)
	l.contains(resource.do("resource", "approve", "--digest", resource.read(digest)).Stdout, "approved")
	resource.stands("Success").has("{.status.outputs.text}|{.status.outputs.sizes}", literal+"|[1]")

	resource.patch("{spec: {approval: Automatic, variables: {text: updated}}}").has("{.status.outputs.text}", "updated")
	script, finish := l.gate()
	l.run(build.Wrapper("tenant", build.Job("tenant", 1, build.Script(script), secretEnv("gated")))).ready(1)
	resource.patch("{spec: {variables: {identity: second}}}").says("its changes wait for approval (1 to replace)", `"first" -> "second"`)
	l.contains(resource.do("resource", "approve", "--yes").Stdout, "approved")
	resource.says("they destroy what job tenant may be using")
	equal(l.world, "what was done", l.file("log"), "made\n")
	finish()
	resource.stands("Success")
	equal(l.world, "what was done", l.file("log"), "made\nmade\n")

	// A job that waits for one that does not work is not let in by its deletion, and does not keep it.
	resource.patch("{spec: {variables: {identity: third}}}").stands("ActionRequired")
	late := l.run(build.Wrapper("late", build.Job("late", 1, secretEnv("gated"))))
	late.says("CloudResource gated is ActionRequired")
	resource.delete().goes()
	equal(l.world, "its attempts", len(late.view().Attempts), 0)
}

func providerDrifts(l lab) {
	l.plan(`template: {source: "git::file://` + l.modules.Dir + `//file"}`)
	resource := l.resource("file", "").stands("Success")
	equal(l.world, "the file", l.file("greeting"), "hello")
	l.write("greeting", "edited")
	resource.refresh().has(`{.status.conditions[?(@.type=="Drifted")].status}`, "True").says("it has drifted", "local_file.greeting")
	equal(l.world, "the file", l.file("greeting"), "edited")
	resource.patch("{spec: {driftPolicy: Repair}}").stands("Success")
	l.holds("greeting", "hello")
	resource.delete().goes()
	equal(l.world, "the file", l.file("greeting"), gone)
}

func versionsAreWatched(l lab) {
	plan, resource := l.plan("{enableWatch: true}"), l.resource("pinned", "").stands("Success")
	l.modules.Release("v1.1.0", "probe/more.tf", `output "more" { value = "new" }`)
	l.modules.Release("v1.2.0", "probe/needy.tf", `variable "needy" {}`)
	l.modules.Release("v2.0.0", "probe/needy.tf", "")
	l.modules.Release("v1.0.0", "probe/more.tf", `output "more" { value = "moved" }`)
	plan.refresh().has("{.status.newerRevisions[*]}|{.status.detail}", "v2.0.0 v1.2.0 v1.1.0|v1.2.0 is not compatible: it needs a value for needy")
	plan.patch("{spec: {enableTemplateAutoUpgrade: true}}").has("{.spec.template.revision}", "v1.1.0")

	const standing = "{.status.revision} {.status.availableRevision} {.status.outputs.text} {.status.outputs.more}"
	resource.patch("{spec: {variables: {text: edited}}}").has(standing, "v1.0.0 v1.1.0 edited ")
	l.contains(resource.do("resource", "upgrade").Stdout, "from v1.0.0 to v1.1.0")
	resource.has(standing, "v1.1.0  edited new")

	starter := l.sealift("plan", "inspect", "git::file://"+l.modules.Dir+"//probe", "--name", l.workspace)
	l.contains(starter, "revision: v2.0.0", "name: identity", "name: more")
	l.put("hub", starter)
	l.resource("started", "variables: {dir: "+l.dir+"}").stands("Success")
}

func failuresKeepTheState(l lab) {
	plan := l.plan("template: {revision: v9.0.0}")
	resource := l.resource("unlucky", "variables: {destroy: 'echo it is not empty; exit 1'}").says("is Error", "no tag or branch v9.0.0")
	l.modules.Release("v1.0.1", "probe/broken.tf", `resource "terraform_data" "broken" { input = var.unknown }`)
	plan.patch("{spec: {template: {revision: v1.0.1}}}")
	resource.says("is Error", "Reference to undeclared input variable (broken.tf:1)")
	plan.patch("{spec: {template: {revision: v1.0.0}}}")

	states := space{l.world, sealiftv1alpha1.RunnerNamespace}
	state := states.thing("secret", "tfstate-default-"+resource.stands("Success").read("{.metadata.uid}"))
	resource.delete().says("is DeleteError", "its state is kept", "it is not empty")
	state.exists()
	resource.patch("{spec: {variables: {destroy: 'true'}}}").goes()
	state.goes()

	resource = l.resource("lost", "variables: {destroy: touch destroyed}").stands("Success")
	states.thing("secret", "tfstate-default-"+resource.read("{.metadata.uid}")).delete()
	resource.refresh().says("its state has gone")
	resource.delete().says("is DeleteActionRequired", "there is no state").patch("{spec: {deletionPolicy: Orphan}}").goes()

	resource = l.resource("orphan", "deletionPolicy: Orphan, variables: {destroy: touch destroyed}").stands("Success")
	state = states.thing("secret", "tfstate-default-"+resource.read("{.metadata.uid}"))
	resource.delete().goes()
	state.has(`{.metadata.annotations.sealift\.dev/for}`, "CloudResource/ws-failures/orphan")
	equal(l.world, "the mark of a destroy", l.file("destroyed"), gone)

	l.kubectl("hub", "create", "secret", "generic", "-n", l.name, "taken", "--from-literal=text=mine")
	l.resource("taken", "").says("Secret taken is someone else's").has("{.status.cloudResourcesCreated}", "").delete().goes()
	l.thing("secret", "taken").has("{.data.text}", "bWluZQ==")

	l.modules.Release("v1.0.2", "probe/broken.tf", `output "large" { value = join("", [for i in range(1000) : format("%01100d", i)]) }`)
	plan.patch("{spec: {template: {revision: v1.0.2}}}")
	l.resource("large", "").says("its outputs have 1074 KiB, and may have 256")
}
