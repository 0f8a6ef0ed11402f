package document

import (
	"fmt"

	yamlv3 "go.yaml.in/yaml/v3"
)

// Limits on a file. They leave room for a List of jobs that are each at their own limits.
const (
	MaxBytes = 16 << 20
	MaxDepth = 200
)

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	errTooDeep  = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
)

// Depth is how many maps and lists lie within each other in some valid JSON.
func Depth(json []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(json); i++ {
		switch c := json[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}

// allowance is how many more bytes a file's values may take. An alias costs all that it stands for.
type allowance int

// spend stops as soon as a node is past a limit, so it also ends on an anchor that holds itself.
func (a *allowance) spend(node *yamlv3.Node, depth int) error {
	if node.Kind == yamlv3.AliasNode {
		node = node.Alias
	}
	if *a -= allowance(max(len(node.Value), 1)); *a < 0 {
		return fmt.Errorf("with its aliases written out, %w", errTooLarge)
	}
	if node.Kind != yamlv3.ScalarNode && depth > MaxDepth {
		return errTooDeep
	}
	for _, child := range node.Content {
		if err := a.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
