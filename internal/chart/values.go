package chart

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"sealift.dev/sealift/internal/document"
)

// Values are carried to the templates as they are. The chart's values.schema.json is their type.
type Values map[string]any

// Merge returns these values under those of a file.
func (v Values) Merge(name string, text []byte) (Values, error) {
	documents, err := document.Parse(name, text)
	for _, d := range documents {
		if !strings.HasPrefix(string(d.JSON), "{") {
			return nil, d.Errorf("", "must be a map of the chart's values, such as hub: {replicas: 3}")
		}
		if v, err = v.under(d.JSON); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return v, err
}

func (v Values) under(patch []byte) (merged Values, err error) {
	if v == nil {
		v = Values{}
	}
	text, err := json.Marshal(v)
	if err == nil {
		text, err = jsonpatch.MergePatch(text, patch)
	}
	var fields map[string]any
	if err == nil {
		err = kjson.Unmarshal(text, &fields)
	}
	return fields, err
}

// complete adds the defaults, and refuses what the chart's schema does.
func (v Values) complete() (Values, error) {
	defaults, defaultsErr := files{}.Get("values.yaml")
	schema, schemaErr := readSchema()
	all, err := Values{}.Merge("values.yaml", []byte(defaults))
	own, ownErr := json.Marshal(v)
	if err := errors.Join(defaultsErr, schemaErr, err, ownErr); err != nil {
		return nil, err
	}
	if len(v) > 0 {
		if all, err = all.under(own); err != nil {
			return nil, err
		}
	}
	var problems []string
	for _, err := range validate.NewSchemaValidator(schema, nil, "", strfmt.Default).Validate(map[string]any(all)).Errors {
		problems = append(problems, strings.NewReplacer(" in body", "", "is a forbidden property", "is none of the chart's values").Replace(strings.TrimPrefix(err.Error(), ".")))
	}
	if slices.Sort(problems); len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	return all, nil
}

func readSchema() (*spec.Schema, error) {
	schema := &spec.Schema{}
	text, err := files{}.Get("values.schema.json")
	return schema, errors.Join(err, json.Unmarshal([]byte(text), schema))
}
