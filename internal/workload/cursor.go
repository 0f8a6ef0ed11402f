package workload

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// cursor reads a manifest and remembers the path to where it is. A value of
// the wrong type reads as absent, and is noted in problems.
type cursor struct {
	path     string
	value    any
	problems *[]error
}

func (c cursor) at(names ...string) cursor {
	for _, name := range names {
		fields, _ := c.value.(map[string]any)
		c.path, c.value = c.path+"."+name, fields[name]
	}
	return c
}

func (c cursor) items() []cursor {
	values, _ := c.value.([]any)
	items := make([]cursor, len(values))
	for i, value := range values {
		items[i] = cursor{fmt.Sprintf("%s[%d]", c.path, i), value, c.problems}
	}
	return items
}

func (c cursor) present() bool { return c.value != nil }

func (c cursor) text() string {
	text, _ := c.value.(string)
	return text
}

// count reads a number of pods or replicas.
func (c cursor) count(absent int64) int64 {
	if !c.present() {
		return absent
	}
	number, whole := c.value.(int64)
	if !whole || number < 0 || number > MaxPods {
		*c.problems = append(*c.problems, fmt.Errorf("%s is %v; it must be a whole number from 0 to %d", c.path, c.value, MaxPods))
		return absent
	}
	return number
}

// condition returns the reason and message of the first of these condition types that is True.
func (c cursor) condition(types ...string) (string, bool) {
	for _, conditionType := range types {
		for _, item := range c.at("status", "conditions").items() {
			if item.at("type").text() == conditionType && item.at("status").text() == "True" {
				return strings.Trim(item.at("reason").text()+": "+item.at("message").text(), ": "), true
			}
		}
	}
	return "", false
}

func read(object *unstructured.Unstructured) cursor {
	return cursor{path: pathRoot, value: object.Object, problems: new([]error)}
}
