package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

func TestCRDs(t *testing.T) {
	surface := newPart()
	for _, crd := range definitions(t) {
		describeCRD(t, surface, crd)
	}
	guard(t, "crds.txt", surface)
}

func definitions(t *testing.T) (all []apiextensionsv1.CustomResourceDefinition) {
	for _, dir := range []string{"charts/sealift/files/crds", "internal/install/crds"} {
		files, err := filepath.Glob(filepath.Join(testfleet.Root(), dir, "*.yaml"))
		testfleet.Check(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			testfleet.Check(t, err)
			all = append(all, parseCRD(t, string(text)))
		}
	}
	return all
}

func parseCRD(t *testing.T, text string) (crd apiextensionsv1.CustomResourceDefinition) {
	testfleet.Check(t, yaml.UnmarshalStrict([]byte(text), &crd))
	return crd
}

func describeCRD(t *testing.T, surface *part, crd apiextensionsv1.CustomResourceDefinition) *part {
	kind, names := surface.at(crd.Name), crd.Spec.Names
	kind.note("kind", names.Kind, names.ListKind)
	kind.note("scope", string(crd.Spec.Scope))
	kind.note("alias", append(names.ShortNames, names.Singular)...)
	kind.note("category", names.Categories...)
	for _, version := range crd.Spec.Versions {
		p := kind.at(version.Name)
		p.mark("served", version.Served)
		for _, field := range version.SelectableFields {
			p.note("selectable", field.JSONPath)
		}
		if more := version.Subresources; more != nil {
			p.mark("status", more.Status != nil)
			if more.Scale != nil {
				p.at("/scale").note("paths", build.JSON(more.Scale))
			}
		}
		describeSchema(t, p, *version.Schema.OpenAPIV3Schema)
	}
	return surface
}

func describeSchema(t *testing.T, p *part, schema apiextensionsv1.JSONSchemaProps) {
	for name, field := range schema.Properties {
		describeSchema(t, p.at(name), field)
		p.at(name).mark("required", slices.Contains(schema.Required, name))
	}
	if items := schema.Items; items != nil {
		describeSchema(t, p.at("[]"), *items.Schema)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		describeSchema(t, p.at("*"), *values.Schema)
	}
	for _, value := range schema.Enum {
		p.note("enum", string(value.Raw))
	}
	for _, validation := range schema.XValidations {
		p.note("rule", validation.Rule)
	}

	// Every other keyword is a trait, but for those that only explain.
	schema.Properties, schema.Required, schema.Items, schema.AdditionalProperties, schema.Enum, schema.XValidations = nil, nil, nil, nil, nil, nil
	schema.Description, schema.Title, schema.Example = "", "", nil
	var keywords map[string]json.RawMessage
	testfleet.Check(t, json.Unmarshal([]byte(build.JSON(schema)), &keywords))
	for keyword, value := range keywords {
		p.note(keyword, string(value))
	}
}

func TestTheCRDGuardTellsBreaksFromAdditions(t *testing.T) {
	const released = `{metadata: {name: things}, spec: {scope: Namespaced, names: {kind: Thing, shortNames: [th]}, versions: [
  {name: v1, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, required: [size], properties: {
    size: {type: integer, minimum: 1, maximum: 8, default: 2},
    mode: {type: string, enum: [a, b], description: how},
    tags: {type: array, items: {type: string}}}}}}]}}`
	old := parsePart(describeCRD(t, newPart(), parseCRD(t, released)).text(""))
	for name, c := range map[string]struct{ from, to, want string }{
		"a new field":               {"tags:", "more: {type: object, required: [a], properties: {a: {type: string}}}, tags:", ""},
		"a new choice":              {"[a, b]", "[a, b, c]", ""},
		"wider bounds":              {"minimum: 1, maximum: 8", "maximum: 16", ""},
		"a field made optional":     {"required: [size], ", "", ""},
		"another description":       {"how", "why", ""},
		"a removed field":           {"tags:", "labels:", "things v1 tags: removed"},
		"a removed version":         {"v1", "v2", "things v1: removed"},
		"a version not served":      {"served: true", "served: false", "served was [true], and is []"},
		"another type":              {"items: {type: string}", "items: {type: integer}", `tags []: type was ["string"], and is ["integer"]`},
		"another default":           {"default: 2", "default: 3", "size: default was [2], and is [3]"},
		"a first default":           {"description: how", "default: a", "mode: default was []"},
		"a field made required":     {"[size]", "[size, mode]", "mode: required was []"},
		"a new required field":      {"[size], properties: {", "[size, more], properties: {more: {type: string},", "more: new, and required"},
		"a lost choice":             {"[a, b]", "[a]", "mode: enum was"},
		"first choices":             {"items: {type: string}", "items: {type: string, enum: [a]}", "enum was []"},
		"a lower maximum":           {"maximum: 8", "maximum: 4", "maximum was [8], and is [4]"},
		"a higher minimum":          {"minimum: 1", "minimum: 2", "minimum was [1], and is [2]"},
		"a first bound":             {"type: array", "type: array, maxItems: 9", "maxItems was []"},
		"a new pattern":             {"description: how", "pattern: a", "pattern was []"},
		"a new rule":                {"description: how", "x-kubernetes-validations: [{rule: self == oldSelf}]", "rule was []"},
		"a list that becomes a set": {"type: array", "type: array, x-kubernetes-list-type: set", "x-kubernetes-list-type was []"},
		"another scope":             {"Namespaced", "Cluster", "things: scope was"},
		"a lost short name":         {"[th]", "[]", "things: alias was [th]"},
		"a lost subresource":        {"status: {}", "", "status was [true]"},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.Contains(released, c.from) {
				t.Fatalf("the CRD has no %q", c.from)
			}
			expect(t, breaks("", old, describeCRD(t, newPart(), parseCRD(t, strings.Replace(released, c.from, c.to, 1)))), c.want)
		})
	}
}
