package workload

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/document"
)

var (
	// PodGroupKind is the kind that makes a member's scheduler bind a gang whole.
	PodGroupKind = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PodGroup"}
	// AnyPodGroup stands for PodGroup in whichever version a member serves.
	AnyPodGroup = sealiftv1alpha1.Kind{APIVersion: PodGroupKind.Group + "/*", Kind: PodGroupKind.Kind}

	secretKind  = schema.GroupKind{Kind: "Secret"}
	wrapperKind = schema.GroupKind{Group: workloadv1beta2.GroupName, Kind: workloadv1beta2.AppWrapperKind}
)

// Gang is a wrapper that has been read and found sound.
type Gang struct {
	Wrapper    *workloadv1beta2.AppWrapper
	Components []*Component
	// Warnings are about things that Sealift overrides or ignores.
	Warnings []string
}

// Component is one object of a wrapper.
type Component struct {
	Index   int
	Object  *unstructured.Unstructured
	PodSets []*PodSet

	kind *kind
}

// PodSet is a number of identical pods.
type PodSet struct {
	// Index counts across the whole gang.
	Index    int
	Path     string
	Replicas int32
	Hints    map[string]string
	// Template has the podSetInfo, and all that Sealift adds before placement, merged in.
	Template corev1.PodTemplateSpec

	together int32
	gates    []string
}

// Parse reads a wrapper and reports all that is wrong with it at once. The
// gang holds the components that could be read, even then.
func Parse(wrapper *workloadv1beta2.AppWrapper) (*Gang, field.ErrorList) {
	g := &Gang{Wrapper: wrapper}
	root := field.NewPath("spec", "components")
	var errs field.ErrorList
	for index := range wrapper.Spec.Components {
		errs = append(errs, g.parseComponent(index, root.Index(index))...)
	}

	var pods int64
	podSets := g.PodSets()
	for index, set := range podSets {
		set.Index, pods = index, pods+int64(set.Replicas)
	}
	switch {
	case len(errs) > 0:
	case pods == 0:
		errs = append(errs, field.Required(root, "the components make no pods; for a kind that Sealift does not know, declare its podSets"))
	case pods > MaxPods:
		errs = append(errs, field.Forbidden(root, fmt.Sprintf("the gang has %d pods; the limit is %d", pods, MaxPods)))
	case len(podSets) > MaxPodSets:
		errs = append(errs, field.Forbidden(root, fmt.Sprintf("the gang has %d pod sets; the limit is %d", len(podSets), MaxPodSets)))
	}
	return g, errs
}

func (g *Gang) parseComponent(index int, path *field.Path) field.ErrorList {
	spec, template := g.Wrapper.Spec.Components[index], path.Child("template")
	c := &Component{Index: index, Object: &unstructured.Unstructured{}}
	if err := c.Object.UnmarshalJSON(spec.Template.Raw); err != nil {
		return field.ErrorList{field.Invalid(template, field.OmitValueType{}, "must be a manifest with an apiVersion and a kind")}
	}
	if amount := endlessAmount(c.Object.Object, false); amount != "" {
		return field.ErrorList{field.Invalid(template, amount, document.ErrEndless.Error())}
	}
	if c.kind = kindOf(c.Object); c.kind.complete != nil {
		c.kind.complete(c.Object.Object)
	}
	errs := g.checkIdentity(c, template)
	if c.Is(secretKind) {
		if _, err := c.secretData(); err != nil {
			errs = append(errs, field.Invalid(template, field.OmitValueType{}, "is not a Secret: "+err.Error()))
		}
	}
	if c.Is(CloudResourceKind) {
		if _, err := g.Resource(c); err != nil {
			errs = append(errs, field.Invalid(template, field.OmitValueType{}, "is not a CloudResource: "+err.Error()))
		}
	}
	g.Components = append(g.Components, c)
	return append(errs, g.parsePodSets(c, spec, path)...)
}

func (g *Gang) checkIdentity(c *Component, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	metadata, name := path.Child("metadata"), c.Object.GetName()
	if c.Is(wrapperKind) {
		errs = append(errs, field.Forbidden(path, "an AppWrapper cannot hold another AppWrapper"))
	}
	if namespace := c.Object.GetNamespace(); namespace != "" && namespace != g.Wrapper.Namespace {
		errs = append(errs, field.Invalid(metadata.Child("namespace"), namespace, "must be empty or the wrapper's own, "+g.Wrapper.Namespace))
	}
	if name == "" && c.Object.GetGenerateName() == "" {
		errs = append(errs, field.Required(metadata.Child("name"), "give a name or a generateName"))
	}
	for _, other := range g.Components {
		if name != "" && other.Object.GetName() == name && other.Object.GetKind() == c.Object.GetKind() {
			errs = append(errs, field.Duplicate(metadata.Child("name"), name))
		} else if c.Is(PodGroupKind) && other.Is(PodGroupKind) {
			errs = append(errs, field.Forbidden(path, "a wrapper is one gang, so it may hold only one PodGroup"))
		}
	}
	return errs
}

// PodSets lists the pod sets of all components, in order.
func (g *Gang) PodSets() []*PodSet {
	var all []*PodSet
	for _, c := range g.Components {
		all = append(all, c.PodSets...)
	}
	return all
}

// Gates lists the scheduling gates that the podSetInfos hold.
func (g *Gang) Gates() []string {
	gates := sets.New[string]()
	for _, set := range g.PodSets() {
		gates.Insert(set.gates...)
	}
	return sets.List(gates)
}

// Kinds lists the kinds that a member must serve to run the gang.
func (g *Gang) Kinds() []sealiftv1alpha1.Kind {
	var needed []sealiftv1alpha1.Kind
	for _, c := range g.Components {
		k := sealiftv1alpha1.Kind{APIVersion: c.Object.GetAPIVersion(), Kind: c.Object.GetKind()}
		if c.Is(PodGroupKind) {
			// A group that only asks for a gang is served by the ledger and steering anywhere.
			if spec := read(c.Object).at("spec"); !spec.at("resourceClaims").present() && !spec.at("schedulingConstraints").present() {
				continue
			}
			k = AnyPodGroup
		}
		if !slices.Contains(needed, k) && !c.Is(CloudResourceKind) {
			needed = append(needed, k)
		}
	}
	return needed
}

// Is reports whether the component is of a kind.
func (c *Component) Is(kind schema.GroupKind) bool {
	return c.Object.GroupVersionKind().GroupKind() == kind
}

// Name is the component's name on the member in an attempt. A generateName is
// resolved here, and not by the member, so that a repeated create makes no second object.
func (c *Component) Name(attemptID string) string {
	if name := c.Object.GetName(); name != "" {
		return name
	}
	return suffixed(c.Object.GetGenerateName(), fmt.Sprint(attemptID, c.Index))
}

// NameAtHome is its name on the hub's own cluster, where the Job that it is a copy of has that name already.
func (c *Component) NameAtHome(name string) string {
	if c.Object.GetLabels()[sealiftv1alpha1.PlainLabel] == "" {
		return name
	}
	return suffixed(name[:min(len(name), 40)]+"-", name)
}

// Pods is how many pods the component runs at once.
func (c *Component) Pods() int32 {
	var pods int32
	for _, set := range c.PodSets {
		pods += set.Replicas
	}
	return pods
}

// Finishes reports whether the job waits for this component to end.
func (c *Component) Finishes() bool {
	if c.kind != otherKind {
		return c.Pods() > 0 && c.kind.finishes != nil && c.kind.finishes(read(c.Object))
	}
	return c.Pods() > 0 && !slices.ContainsFunc(c.PodSets, func(set *PodSet) bool {
		policy := set.Template.Spec.RestartPolicy
		return policy == "" || policy == corev1.RestartPolicyAlways
	})
}

// Recovers reports whether the component's own controller deals with its failed pods.
func (c *Component) Recovers() bool { return c.kind.recovers }
