package workload

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// pathRoot is the first word of a pod set's path. It stands for the component's object.
const pathRoot = "template"

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]]+)|\[([0-9]+)\])`)

// resolve follows a path of .field and [index] steps to a map inside object.
func resolve(object map[string]any, path string) (map[string]any, error) {
	rest, rooted := strings.CutPrefix(path, pathRoot)
	if !rooted {
		return nil, errors.New(`must start with "template"`)
	}
	var at any = object
	for rest != "" {
		walked := path[:len(path)-len(rest)]
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return nil, fmt.Errorf("wants .field or [index] after %q", walked)
		}
		if name := step[1]; name != "" {
			fields, _ := at.(map[string]any)
			if at = fields[name]; at == nil {
				return nil, fmt.Errorf("%s has no field %q", walked, name)
			}
		} else {
			items, _ := at.([]any)
			index, err := strconv.Atoi(step[2])
			if err != nil || index >= len(items) {
				return nil, fmt.Errorf("%s has no item %s", walked, step[2])
			}
			at = items[index]
		}
		rest = rest[len(step[0]):]
	}
	found, isMap := at.(map[string]any)
	if !isMap {
		return nil, errors.New("does not end at an object")
	}
	return found, nil
}
