package document

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	kjson "sigs.k8s.io/json"

	"sealift.dev/sealift/internal/spelling"
)

// Decode fills a struct. A field that it lacks is an error, and all such are reported together.
func (d Document) Decode(into any) error {
	if path, found := findEndless(d.JSON, into); found {
		return d.Errorf(path, "%w", ErrEndless)
	}
	unknown, err := kjson.UnmarshalStrict(d.JSON, into)
	target := reflect.TypeOf(into).Elem()
	if err != nil {
		return d.located(target, err)
	}
	var errs []error
	for _, err := range unknown {
		var path string
		if field, ok := errors.AsType[kjson.FieldError](err); ok {
			path = field.FieldPath()
		}
		errs = append(errs, d.Errorf(path, "unknown field%s", suggestion(target, path)))
	}
	return errors.Join(errs...)
}

// DecodeKnown fills a struct, and passes over the fields that it lacks.
func (d Document) DecodeKnown(into any) error {
	if path, found := findEndless(d.JSON, into); found {
		return d.Errorf(path, "%w", ErrEndless)
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, into); err != nil {
		return d.located(reflect.TypeOf(into).Elem(), err)
	}
	return nil
}

func (d Document) located(target reflect.Type, err error) error {
	var value any
	_ = kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, &value) // It is valid JSON.
	if _, isMap := value.(map[string]any); !isMap {
		return d.Errorf("", "must be a map of fields, such as \"name: value\"")
	}
	return d.Errorf(locate(target, func(v any) any { return v }, value), "%s", plainly(err))
}

// locate finds the value that fails to decode, which the decoder does not say.
// It tries the document with only one child left at each level; wrap rebuilds the levels above.
func locate(target reflect.Type, wrap func(any) any, value any) string {
	fails := func(part any) bool {
		text, _ := json.Marshal(wrap(part)) // It came from JSON.
		return kjson.UnmarshalCaseSensitivePreserveInts(text, reflect.New(target).Interface()) != nil
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			alone := func(child any) any { return map[string]any{key: child} }
			if !fails(map[string]any{}) && fails(alone(value[key])) {
				return join(key, locate(target, func(child any) any { return wrap(alone(child)) }, value[key]))
			}
		}
	case []any:
		for i, item := range value {
			if !fails([]any{}) && fails([]any{item}) {
				return join("["+strconv.Itoa(i)+"]", locate(target, func(child any) any { return wrap([]any{child}) }, item))
			}
		}
	}
	return ""
}

var typeError = regexp.MustCompile(`^json: cannot unmarshal (\w+).* of type (\S+)`)

// plainly rewords a decoder's error for someone who has not seen the Go types.
func plainly(err error) string {
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric) {
		return "must be a quantity, such as 8, 500m or 16Gi"
	}
	match := typeError.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error()
	}
	switch wanted := match[2]; {
	case strings.HasPrefix(wanted, "[]"):
		return "must be a list"
	case strings.HasPrefix(wanted, "int"):
		return "must be a whole number"
	case wanted == "bool":
		return "must be true or false"
	case wanted == "string" && (match[1] == "number" || match[1] == "bool"):
		return "must be text; put it in quotes"
	case wanted == "string":
		return "must be text"
	default:
		return "cannot be " + map[string]string{"array": "a list", "object": "a map", "string": "text", "number": "a number", "bool": "true or false"}[match[1]]
	}
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// suggestion names the field that is most like the last step of a path.
func suggestion(target reflect.Type, path string) string {
	steps := strings.Split(listIndex.ReplaceAllString(path, ""), ".")
	fields := fieldsOf(target)
	for _, step := range steps[:len(steps)-1] {
		fields = fieldsOf(fields[step])
	}
	if len(fields) == 0 {
		return ""
	}
	return "; the nearest is " + spelling.Nearest(steps[len(steps)-1], slices.Sorted(maps.Keys(fields)))
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	for t != nil && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		}
	}
	return fields
}
