package e2e

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

// thing is an object of any kind, on one cluster.
type thing struct {
	world
	cluster, resource string
	key               client.ObjectKey
}

// space is a namespace on the hub that one test has to itself.
type space struct {
	world
	name string
}

func (w world) space(name string) space {
	w.create("hub", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	return space{w, name}
}

// put applies manifests, given as YAML or as objects.
func (s space) put(cluster string, manifests ...any) testfleet.Result {
	s.Helper()
	result := s.tryPut(cluster, manifests...)
	if result.Code != 0 {
		s.Fatalf("kubectl apply on %s: %s", cluster, result)
	}
	return result
}

func (s space) tryPut(cluster string, manifests ...any) testfleet.Result {
	var documents []string
	for _, manifest := range manifests {
		text, isText := manifest.(string)
		if !isText {
			text = build.JSON(manifest)
		}
		documents = append(documents, "---\n"+text+"\n")
	}
	return s.fleet.Kubectl(s.Context(), cluster, strings.Join(documents, ""), "apply", "-n", s.name, "-f", "-")
}

func (s space) run(wrapper *workloadv1beta2.AppWrapper) job {
	s.Helper()
	wrapper.Namespace = s.name
	return s.submit(wrapper)
}

// thing names an object on the hub.
func (s space) thing(resource, name string) thing {
	return thing{s.world, "hub", resource, client.ObjectKey{Namespace: s.name, Name: name}}
}

func (t thing) on(member string) thing {
	t.cluster = member
	return t
}

func (t thing) binding() thing {
	t.resource, t.key.Name = "resourcebinding", t.key.Name+"-"+t.resource
	return t
}

func (t thing) get() (*unstructured.Unstructured, error) {
	cluster, object := t.fleet.Client(t, t.cluster), &unstructured.Unstructured{}
	kind, err := cluster.RESTMapper().KindFor(schema.ParseGroupResource(t.resource).WithVersion(""))
	if err != nil {
		return nil, err
	}
	object.SetGroupVersionKind(kind)
	return object, cluster.Get(t.Context(), t.key, object)
}

// read fills in a JSONPath template, or gives the error in its place.
func (t thing) read(template string) string {
	var text strings.Builder
	path := jsonpath.New("").AllowMissingKeys(true)
	t.check(path.Parse(template))
	object, err := t.get()
	if apierrors.IsNotFound(err) {
		return gone
	} else if err != nil {
		return err.Error()
	}
	if err := path.Execute(&text, object.Object); err != nil {
		return err.Error()
	}
	return text.String()
}

const gone = "(gone)"

// has waits until a template reads as wanted.
func (t thing) has(template, want string) thing {
	t.Helper()
	t.eventually(func() error {
		if got := t.read(template); got != want {
			return fmt.Errorf("%s of %s %s on %s is %q, want %q", template, t.resource, t.key, t.cluster, got, want)
		}
		return nil
	})
	return t
}

// established waits for a CRD. "kubectl wait" fails on one that has no conditions yet.
func (w world) established(cluster, name string) {
	w.Helper()
	thing{w, cluster, "customresourcedefinition", client.ObjectKey{Name: name}}.has(`{.status.conditions[?(@.type=="Established")].status}`, "True")
}

func (t thing) exists() thing {
	t.Helper()
	return t.has("{.metadata.name}", t.key.Name)
}

func (t thing) goes() {
	t.Helper()
	t.has("{.metadata.name}", gone)
}

func (t thing) patch(merge string) thing {
	t.Helper()
	object, err := t.get()
	t.check(err)
	patch, err := yaml.YAMLToJSON([]byte(merge))
	t.check(err)
	t.check(t.fleet.Client(t, t.cluster).Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
	return t
}

func (t thing) delete() thing {
	t.Helper()
	object, err := t.get()
	t.check(err)
	t.check(t.fleet.Client(t, t.cluster).Delete(t.Context(), object, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	return t
}

// says waits for "sealift why" to say some things of a template.
func (t thing) says(parts ...string) thing {
	t.Helper()
	t.eventually(func() error {
		result := t.fleet.Run("why", "-n", cmp.Or(t.key.Namespace, metav1.NamespaceDefault), t.resource+"/"+t.key.Name)
		return testfleet.Lacks(strings.Join(strings.Fields(result.Stdout+result.Stderr), " "), parts...)
	})
	return t
}

// placed waits for a template's members and shares, as in "east=2 west=1 ".
func (t thing) placed(shares string) thing {
	t.Helper()
	t.binding().has("{range .spec.clusters[*]}{.name}={.replicas} {end}", shares)
	return t
}

// policyFor selects one object by name, and has some more of a spec.
func policyFor(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: %s-%s}, spec: {resourceSelectors: [{apiVersion: %s, kind: %s, name: %[1]s}], %[5]s}}",
		name, strings.ToLower(kind), apiVersion, kind, spec)
}

func onlyOn(members ...string) string {
	return "clusterAffinity: {clusterNames: [" + strings.Join(members, ", ") + "]}"
}

func configMap(name, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %q}}", name, value)
}

// podSpec lays some YAML over a pod's spec.
func podSpec(text string) build.Option {
	return func(t *corev1.PodTemplateSpec) { utilruntime.Must(yaml.Unmarshal([]byte(text), &t.Spec)) }
}

// anywhere keeps a pod to the pool's nodes, on any member.
func (p pool) anywhere() build.Option {
	return func(t *corev1.PodTemplateSpec) {
		p.on("")(t)
		delete(t.Spec.NodeSelector, corev1.LabelTopologyRegion)
	}
}
