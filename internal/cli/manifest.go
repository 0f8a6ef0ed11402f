package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workloadv1beta2 "sealift.dev/sealift/api/workload/v1beta2"
	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/internal/workload"
)

// submission is a wrapper and where it came from.
type submission struct {
	*workloadv1beta2.AppWrapper

	// source is the wrapper's document or, if bare workloads were wrapped, that of the one that named it.
	source document.Document
	// components has the document of each component's template.
	components []document.Document
	wrapped    bool
}

// object is a document of a manifest file.
type object struct {
	metav1.PartialObjectMetadata

	source document.Document
}

// readJobs reads some files. Each holds AppWrappers, or the objects of one job, which it wraps.
func (a *app) readJobs(files []string, h *hub, strict bool) ([]*submission, error) {
	var all []*submission
	for _, file := range files {
		name, data, err := a.readFile(file)
		if err != nil {
			return nil, err
		}
		jobs, err := parseJobs(name, data, strict)
		if err != nil {
			return nil, err
		}
		all = append(all, jobs...)
	}
	for i, job := range all {
		if job.Namespace == "" {
			job.Namespace = h.namespace
		} else if h.chosen && job.Namespace != h.namespace {
			return nil, job.source.Errorf("metadata.namespace", "is %s, but --namespace says %s", job.Namespace, h.namespace)
		}
		if job.Name != "" && slices.ContainsFunc(all[:i], func(s *submission) bool { return s.Namespace == job.Namespace && s.Name == job.Name }) {
			return nil, job.source.Errorf("metadata.name", "a job named %s is given twice", job.Name)
		}
	}
	return all, nil
}

func parseJobs(file string, data []byte, strict bool) ([]*submission, error) {
	documents, err := document.Parse(file, data)
	if err != nil {
		return nil, err
	}
	objects, err := identify(documents)
	if err != nil {
		return nil, err
	}
	isWrapper := func(o object) bool { return strings.EqualFold(o.Kind, wrapperKind.Kind) }
	var jobs []*submission
	var errs []error
	switch {
	case len(objects) == 0:
		return nil, fmt.Errorf("%s: it holds no manifest", file)
	case !slices.ContainsFunc(objects, isWrapper):
		jobs = append(jobs, wrap(objects))
	default:
		for _, o := range objects {
			job, err := readWrapper(o)
			if errs = append(errs, err); err == nil {
				jobs = append(jobs, job)
			}
		}
	}
	for _, job := range jobs {
		if strict {
			errs = append(errs, job.checkFields())
		}
	}
	return jobs, errors.Join(errs...)
}

// identify reads each document's kind and metadata, and unpacks Lists.
func identify(documents []document.Document) ([]object, error) {
	var objects []object
	for _, d := range documents {
		var head struct {
			metav1.PartialObjectMetadata

			Items []json.RawMessage `json:"items"`
		}
		if err := d.DecodeKnown(&head); err != nil {
			return nil, err
		}
		switch {
		case head.APIVersion == "":
			return nil, d.Errorf("apiVersion", "is missing; every manifest has one")
		case head.Kind == "":
			return nil, d.Errorf("kind", "is missing; every manifest has one")
		case !strings.HasSuffix(head.Kind, "List") || head.Name != "":
			objects = append(objects, object{head.PartialObjectMetadata, d})
			continue
		}
		var items []document.Document
		for i, item := range head.Items {
			items = append(items, d.Part(fmt.Sprintf("items[%d]", i), item))
		}
		unpacked, err := identify(items)
		if err != nil {
			return nil, err
		}
		objects = append(objects, unpacked...)
	}
	return objects, nil
}

func readWrapper(o object) (*submission, error) {
	switch {
	case !strings.EqualFold(o.Kind, wrapperKind.Kind):
		return nil, o.source.Errorf("kind", "a %s cannot stand beside an AppWrapper; make it one of the wrapper's components", o.Kind)
	case o.Kind != wrapperKind.Kind:
		return nil, o.source.Errorf("kind", "must be spelt %s", wrapperKind.Kind)
	case o.GroupVersionKind() != wrapperKind:
		return nil, o.source.Errorf("apiVersion", "must be %s", wrapperKind.GroupVersion())
	}
	job := &submission{AppWrapper: &workloadv1beta2.AppWrapper{}, source: o.source}
	if err := o.source.Decode(job.AppWrapper); err != nil {
		return nil, err
	}
	job.AppWrapper = fresh(job.AppWrapper)
	for i, component := range job.Spec.Components {
		job.components = append(job.components, o.source.Part(fmt.Sprintf("spec.components[%d].template", i), component.Template.Raw))
	}
	return job, nil
}

// fresh returns a wrapper as its user wrote it, without what an API server or the hub has added.
func fresh(w *workloadv1beta2.AppWrapper) *workloadv1beta2.AppWrapper {
	return &workloadv1beta2.AppWrapper{TypeMeta: w.TypeMeta, Spec: w.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: w.Name, GenerateName: w.GenerateName, Namespace: w.Namespace, Labels: w.Labels, Annotations: w.Annotations, OwnerReferences: w.OwnerReferences,
		Finalizers: slices.DeleteFunc(w.Finalizers, func(name string) bool {
			return name == workloadv1beta2.AppWrapperFinalizer || name == sealiftv1alpha1.OutcomeFinalizer
		}),
	}}
}

// wrap makes one job of some objects. It takes the name, labels and Sealift's annotations of the first that makes pods.
func wrap(objects []object) *submission {
	job := &submission{AppWrapper: &workloadv1beta2.AppWrapper{}, wrapped: true}
	job.SetGroupVersionKind(wrapperKind)
	job.Spec.ManagedBy = new(sealiftv1alpha1.ManagedBy)
	for _, o := range objects {
		job.components = append(job.components, o.source)
		job.Spec.Components = append(job.Spec.Components, workloadv1beta2.AppWrapperComponent{Template: runtime.RawExtension{Raw: o.source.JSON}})
		if job.Namespace == "" {
			job.Namespace = o.Namespace
		}
	}
	first := objects[max(slices.IndexFunc(objects, func(o object) bool {
		_, isWorkload := workload.Plural(o.GroupVersionKind())
		return isWorkload
	}), 0)]
	job.source, job.Name, job.GenerateName, job.Labels = first.source, first.Name, first.GenerateName, first.Labels
	for key, value := range first.Annotations {
		if strings.HasPrefix(key, workloadv1beta2.AnnotationPrefix) || strings.HasPrefix(key, "sealift.dev/") {
			metav1.SetMetaDataAnnotation(&job.ObjectMeta, key, value)
		}
	}
	return job
}

// checkFields finds misspelt fields in the components of Kubernetes' own kinds. A member would refuse them only after the wait for room.
func (s *submission) checkFields() error {
	var errs []error
	for _, component := range s.components {
		var head metav1.TypeMeta
		if len(component.JSON) == 0 || component.DecodeKnown(&head) != nil {
			continue // The hub says what is wrong with it.
		}
		if typed, err := scheme.Scheme.New(head.GroupVersionKind()); err == nil {
			errs = append(errs, component.Decode(typed))
		}
	}
	return errors.Join(errs...)
}

// checkBounds refuses what the hub would, before a job too large for any request is sent.
func (s *submission) checkBounds() error {
	if errs := workload.CheckBounds(s.Spec.Components); len(errs) > 0 {
		return s.locate(apierrors.NewInvalid(wrapperKind.GroupKind(), s.Name, errs))
	}
	return nil
}

// locate gives each cause of the hub's refusal its place in the file.
func (s *submission) locate(err error) error {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) || status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) == 0 {
		return err
	}
	var errs []error
	for _, cause := range status.ErrStatus.Details.Causes {
		source, path := s.source, strings.TrimSuffix(cause.Field, "<nil>")
		if strings.Contains(cause.Message, "some validation rules were not checked") {
			continue
		}
		for i, component := range s.components {
			if rest, within := strings.CutPrefix(path, fmt.Sprintf("spec.components[%d].template", i)); within {
				source, path = component, strings.TrimPrefix(rest, ".")
			}
		}
		if s.wrapped && strings.HasPrefix(path, "spec.components") {
			path = ""
		}
		errs = append(errs, source.Errorf(path, "%s", cause.Message))
	}
	return errors.Join(errs...)
}
