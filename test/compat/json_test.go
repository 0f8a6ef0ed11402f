package compat

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	viewsv1alpha1 "sealift.dev/sealift/api/views/v1alpha1"
	"sealift.dev/sealift/internal/check"
	"sealift.dev/sealift/internal/local/process"
	"sealift.dev/sealift/internal/scheme"
	"sealift.dev/sealift/internal/simulate"
)

// TestJSON covers every field that a command can print, but for those of the CRDs. Which command prints what is in answers_test.go.
func TestJSON(t *testing.T) {
	printed := map[string]reflect.Type{
		"sealift check": reflect.TypeFor[check.Finding](), "sealift local ps": reflect.TypeFor[process.Status](), "sealift simulate": reflect.TypeFor[simulate.Report](),
	}
	for kind, view := range scheme.Scheme.KnownTypes(viewsv1alpha1.GroupVersion) {
		if ours(view) {
			printed[kind] = view
		}
	}
	surface := newPart()
	for name, value := range printed {
		describeType(surface.at(name), value)
	}
	guard(t, "json.txt", surface)
}

func ours(t reflect.Type) bool { return strings.HasPrefix(t.PkgPath(), "sealift.dev/") }

// describeType goes by what encoding/json writes, so Go's own names are free to change.
func describeType(p *part, t reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		describeType(p, t.Elem())
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Struct && t.Name() != "" && !ours(t):
		p.note("type", t.PkgPath()+"."+t.Name())
	case kind == reflect.Struct:
		p.note("type", "object")
		describeFields(p, t)
	case kind == reflect.Map:
		p.note("type", "object")
		describeType(p.at("*"), t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		p.note("type", "array")
		describeType(p.at("[]"), t.Elem())
	default:
		p.note("type", strings.TrimRight(kind.String(), "0123456789"))
	}
}

func describeFields(p *part, t reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			describeFields(p, field.Type)
			continue
		}
		if name == "" {
			name = field.Name
		}
		if name != "-" && field.IsExported() {
			describeType(p.at(name), field.Type)
			p.at(name).mark("always", !strings.Contains(options, "omit") && field.Type.Kind() != reflect.Pointer)
			p.at(name).mark("quoted", strings.Contains(options, "string"))
		}
	}
}

func TestTheJSONGuardTellsBreaksFromAdditions(t *testing.T) {
	describe := func(fields ...reflect.StructField) *part {
		surface := newPart()
		describeType(surface.at("job"), reflect.StructOf(fields))
		return surface
	}
	field := func(name string, like any, tag string) reflect.StructField {
		return reflect.StructField{Name: name, Type: reflect.TypeOf(like), Tag: reflect.StructTag(`json:"` + tag + `"`)}
	}
	old := parsePart(describe(field("Pods", 0, "pods")).text(""))
	for name, c := range map[string]struct {
		now  *part
		want string
	}{
		"a new field":            {describe(field("Pods", 0, "pods"), field("GPUs", 0, "gpus")), ""},
		"another name in Go":     {describe(field("Size", int64(0), "pods")), ""},
		"another name in JSON":   {describe(field("Pods", 0, "size")), "job pods: removed"},
		"another type":           {describe(field("Pods", []int{}, "pods")), "job pods: type was [int], and is [array]"},
		"a field left out":       {describe(field("Pods", 0, "pods,omitempty")), "job pods: always was [true], and is []"},
		"a field that goes null": {describe(field("Pods", new(0), "pods")), "job pods: always was [true], and is []"},
		"a number in quotes":     {describe(field("Pods", 0, "pods,string")), "job pods: quoted was []"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, breaks("", old, c.now), c.want) })
	}
}
