package workload

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/document"
)

// parsePodSets settles a component's pod sets from what it declares and what its kind implies.
func (g *Gang) parsePodSets(c *Component, spec workloadv1beta2.AppWrapperComponent, path *field.Path) field.ErrorList {
	declared := path.Child("podSets")
	errs := checkDeclared(c, spec.DeclaredPodSets, declared)
	if len(errs) > 0 {
		return errs
	}
	if c.kind.podSets == nil {
		// Nothing says when these pods are created, so none counts as created together.
		for _, set := range spec.DeclaredPodSets {
			c.PodSets = append(c.PodSets, &PodSet{Path: set.Path, Replicas: ptr.Deref(set.Replicas, 1), Hints: set.Annotations})
		}
	} else {
		root := read(c.Object)
		inferred := c.kind.podSets(root)
		for _, problem := range *root.problems {
			errs = append(errs, field.Invalid(path.Child("template"), field.OmitValueType{}, problem.Error()))
		}
		errs = append(errs, g.adopt(c, inferred, spec.DeclaredPodSets, declared)...)
	}

	if len(spec.PodSetInfos) > len(c.PodSets) && len(errs) == 0 {
		errs = append(errs, field.TooMany(path.Child("podSetInfos"), len(spec.PodSetInfos), len(c.PodSets)))
	}
	for index, set := range c.PodSets {
		var err error
		if set.Template, err = templateAt(c, set.Path); err != nil {
			errs = append(errs, field.Invalid(path.Child("template"), field.OmitValueType{}, set.Path+": "+err.Error()))
			continue
		}
		var info workloadv1beta2.AppWrapperPodSetInfo
		if index < len(spec.PodSetInfos) {
			info = spec.PodSetInfos[index]
		}
		errs = append(errs, set.inject(g.Wrapper.Name, info, path, index)...)
	}
	return errs
}

func checkDeclared(c *Component, declared []workloadv1beta2.AppWrapperPodSet, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for index, set := range declared {
		at := path.Index(index)
		if replicas := ptr.Deref(set.Replicas, 1); replicas < 0 || replicas > MaxPods {
			errs = append(errs, field.Invalid(at.Child("replicas"), replicas, fmt.Sprintf("must be from 0 to %d", MaxPods)))
		}
		if slices.ContainsFunc(declared[:index], func(earlier workloadv1beta2.AppWrapperPodSet) bool { return earlier.Path == set.Path }) {
			errs = append(errs, field.Duplicate(at.Child("path"), set.Path))
		} else if _, err := templateAt(c, set.Path); err != nil {
			errs = append(errs, field.Invalid(at.Child("path"), set.Path, err.Error()))
		}
	}
	return errs
}

// adopt takes the inferred sets, those that are declared first and in that
// order, since podSetInfos pair with them by position.
func (g *Gang) adopt(c *Component, inferred []inferredSet, declared []workloadv1beta2.AppWrapperPodSet, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	disagree := func(at *field.Path, message string) {
		if c.kind.strict {
			errs = append(errs, field.Invalid(at, field.OmitValueType{}, message))
		} else {
			g.Warnings = append(g.Warnings, fmt.Sprintf("%s: %s; Sealift goes by the manifest", at, message))
		}
	}
	add := func(set inferredSet, hints map[string]string) {
		// One above the limit is enough to refuse the gang, and cannot overflow.
		c.PodSets = append(c.PodSets, &PodSet{
			Path: set.template.path, Hints: hints,
			Replicas: int32(min(set.replicas, MaxPods+1)), together: int32(min(set.together, MaxPods+1)),
		})
	}
	kind := c.Object.GetKind()
	for index, set := range declared {
		at := slices.IndexFunc(inferred, func(i inferredSet) bool { return i.template.path == set.Path })
		if at < 0 {
			disagree(path.Index(index).Child("path"), fmt.Sprintf("a %s makes no pods from %s", kind, set.Path))
			continue
		}
		ours := inferred[at]
		if count := int64(ptr.Deref(set.Replicas, 1)); count != ours.replicas && count != ptr.Deref(ours.upstream, -1) {
			disagree(path.Index(index).Child("replicas"), fmt.Sprintf("%d pods are declared, but this %s makes %d", count, kind, ours.replicas))
		}
		add(ours, set.Annotations)
		inferred = slices.Delete(inferred, at, at+1)
	}
	for _, set := range inferred {
		if len(declared) > 0 && !set.optional {
			disagree(path, fmt.Sprintf("this %s also makes pods from %s", kind, set.template.path))
		}
		add(set, set.hints)
	}
	return errs
}

// templateAt ignores fields that it does not know: a member may be newer than the hub.
func templateAt(c *Component, path string) (corev1.PodTemplateSpec, error) {
	var template corev1.PodTemplateSpec
	fields, err := resolve(c.Object.Object, path)
	if err != nil {
		return template, err
	}
	if err := convert(fields, &template); err != nil {
		return template, fmt.Errorf("is not a pod template: %w", err)
	}
	if len(template.Spec.Containers) == 0 {
		return template, errors.New("is not a pod template: it has no spec.containers")
	}
	return template, nil
}

// convert copies between typed and untyped forms. It goes through JSON, whose errors name the field.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return document.Unmarshal(data, to)
}
