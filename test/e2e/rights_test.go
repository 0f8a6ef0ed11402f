package e2e

import (
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestNobodyGainsARight(t *testing.T) {
	w := shared(t)
	w.apply("hub", `
{apiVersion: v1, kind: Namespace, metadata: {name: tenant, labels: {pod-security.kubernetes.io/enforce: baseline}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runner, namespace: tenant}
rules:
  - {apiGroups: [workload.codeflare.dev], resources: [appwrappers], verbs: ["*"]}
  - {apiGroups: [views.sealift.dev], resources: [gangs], verbs: [get]}
  - {apiGroups: ["", batch, rbac.authorization.k8s.io], resources: [pods, secrets, jobs, cronjobs, roles, rolebindings], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runner, namespace: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runner}
subjects: [{kind: User, name: "runner@example.com"}]`)
	as, on := []string{"--as", "runner@example.com", "--as-uid", "u:42"}, roomy.on(beta)
	wrapper := func(components ...any) *workloadv1beta2.AppWrapper {
		wrapper := build.Wrapper("mine", append(components, build.Pod("mine", on, build.Script("echo private")))...)
		wrapper.Namespace, wrapper.Labels = "tenant", map[string]string{workloadv1beta2.UserLabel: "someone-else"}
		return wrapper
	}
	privileged := func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	}

	w.eventually(func() error {
		return testfleet.Lacks(w.try(wrapper(
			build.Deployment("server", 1, on),
			build.YAML("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: admin}}"),
			build.YAML("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}}"),
			build.Job("root", 1, on, privileged),
			build.YAML("{apiVersion: batch/v1, kind: CronJob, metadata: {name: hidden}, spec: {jobTemplate: {spec: {template: "+build.JSON(build.Template(privileged))+"}}}}"),
			build.Pod("urgent", func(t *corev1.PodTemplateSpec) { t.Spec.PriorityClassName = "system-node-critical" }),
			build.YAML("{apiVersion: v1, kind: Namespace, metadata: {name: mine}}"),
			build.YAML("{apiVersion: v1, kind: Secret, metadata: {name: t}, type: kubernetes.io/service-account-token}"),
			build.YAML("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}"),
		), as...).Stderr,
			`components[0].template: Forbidden: user "runner@example.com" cannot create deployments.apps`,
			`cannot bind clusterroles.rbac.authorization.k8s.io "admin"`, `cannot escalate roles`,
			`components[3].template.spec.template: Forbidden: violates PodSecurity "baseline:latest"`,
			`components[4].template.spec.jobTemplate.spec.template: Forbidden: violates PodSecurity`,
			"system-node-critical", "a Namespace is cluster-scoped", "token never travels", "cannot create *.example.com")
	})

	mine := w.submit(wrapper(), as...)
	labels := mine.reaches(succeeded).Labels
	equal(w, "the user labels", labels[workloadv1beta2.UserLabel]+" "+labels[workloadv1beta2.UserIDLabel], "runner_example.com u_42")
	w.contains(mine.do("why", as...), "succeeded")
	w.refused(w.fleet.Run(append(as, "logs", "-n", "tenant", "mine")...), `cannot get resource "gangs/log"`)
	for _, command := range []string{"why", "logs"} {
		w.refused(w.fleet.Run(append(as, command, "-n", "default", "any")...), "forbidden")
	}

	// What admission checked cannot be changed afterwards.
	for patch, words := range map[string]string{
		`[{"op":"replace","path":"/spec/components/0/template/spec/containers/0/image","value":"other"}]`:                                                       "spec.components[0].template: Forbidden: cannot change",
		`[{"op":"replace","path":"/metadata/labels/workload.codeflare.dev~1user","value":"other"}]`:                                                             "cannot change",
		`[{"op":"add","path":"/spec/managedBy","value":"other"}]`:                                                                                               "managedBy cannot change",
		`[{"op":"add","path":"/spec/components/0/podSetInfos","value":[{"annotations":{"container.apparmor.security.beta.kubernetes.io/main":"unconfined"}}]}]`: "violates PodSecurity",
	} {
		err := w.fleet.Client(w, "hub").Patch(w.Context(), mine.get(), client.RawPatch(types.JSONPatchType, []byte(patch)))
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("patch %s: got %v, want %q", patch, err, words)
		}
	}

	// Kubernetes' own roles are enough to run jobs and read their logs.
	w.kubectl("hub", "create", "rolebinding", "viewer", "-n", "tenant", "--clusterrole=view", "--user=viewer")
	w.eventually(func() error {
		return testfleet.Lacks(w.fleet.Run("logs", "-n", "tenant", "mine", "--as", "viewer").String(), "private")
	})
}

func TestHubsCredentialOnAMemberIsNarrow(t *testing.T) {
	w := shared(t)
	var secret corev1.Secret
	w.check(w.fleet.Client(w, "hub").Get(w.Context(), client.ObjectKey{Namespace: "sealift-system", Name: "member-" + beta}, &secret))
	config := rest.AnonymousClientConfig(w.fleet.Config(w, beta))
	config.BearerToken = string(secret.Data["token"])
	reviews := kubernetes.NewForConfigOrDie(config).AuthorizationV1().SelfSubjectAccessReviews()
	for right, want := range map[authorizationv1.ResourceAttributes]bool{
		{Verb: "create", Group: "batch", Resource: "jobs"}:                                    true,
		{Verb: "patch", Resource: "nodes"}:                                                    false,
		{Verb: "delete", Resource: "namespaces"}:                                              false,
		{Verb: "create", Resource: "pods", Subresource: "exec"}:                               true,
		{Verb: "create", Resource: "nodes", Subresource: "proxy"}:                             false,
		{Verb: "create", Group: "rbac.authorization.k8s.io", Resource: "clusterrolebindings"}: false,
	} {
		review, err := reviews.Create(w.Context(), &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}, metav1.CreateOptions{})
		w.check(err)
		equal(w, "the right to "+right.Verb+" "+right.Resource+"/"+right.Subresource, review.Status.Allowed, want)
	}
}

func TestAdmissionNamesEachBadField(t *testing.T) {
	w := shared(t)
	bad := build.With(build.Wrapper("bad", build.Job("a", 1), build.Job("b", 2), build.Wrapper("inner")), "retryLimit", "many", "warmupGracePeriodDuration", "5")
	bad.Spec.Components[0].DeclaredPodSets = []workloadv1beta2.AppWrapperPodSet{{Path: "template.spec.pods"}}
	bad.Spec.Components[1].DeclaredPodSets = []workloadv1beta2.AppWrapperPodSet{{Path: "template.spec.template", Replicas: new(int32(3))}}
	w.refused(w.try(bad, "--validate=false"), "spec.components[0].podSets[0].path", `no field "pods"`,
		"spec.components[1].podSets[0].replicas", "cannot hold another AppWrapper", "retryLimit]", "must be a duration")

	negative := build.Wrapper("negative", build.Job("a", 1))
	negative.Spec.Components[0].DeclaredPodSets = []workloadv1beta2.AppWrapperPodSet{{Path: "template.spec.template", Replicas: new(int32(-1))}}
	w.refused(w.try(negative), "spec.components[0].podSets[0].replicas")
	w.refused(w.try(build.Wrapper(strings.Repeat("n", 64), build.Job("a", 1))), "metadata.name", "63")

	typo := build.With(build.Wrapper("typo", build.Job("typo", 1, roomy.on(beta))), "retrylimt", "1")
	result := w.try(typo)
	w.contains(result.String(), "exit 0", "Warning: annotation", "the nearest is "+workloadv1beta2.RetryLimitAnnotation)
	w.refused(w.try(typo), "there is already a job typo")
	w.job("typo").do("delete")
}
