package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ErrEndless refuses a quantity such as 1e999999999. Kubernetes writes one out in full to round or compare it, which takes minutes or more.
var ErrEndless = errors.New("a quantity's exponent can have three digits at most")

var endless = regexp.MustCompile(`^\s*[\d.+-]*[eE][+-]?\d{4,}\s*$`)

// IsEndless reports whether a quantity must be refused before it is parsed.
func IsEndless(amount string) bool { return endless.MatchString(amount) }

// Unmarshal is encoding/json's, for text from a user that may hold quantities.
func Unmarshal(text []byte, into any) error {
	if err := CheckAmounts(text, into); err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// CheckAmounts refuses JSON that would put an endless quantity into a value. It leaves the value as it is.
func CheckAmounts(text []byte, into any) error {
	if path, found := findEndless(text, into); found {
		return fmt.Errorf("%s: %w", path, ErrEndless)
	}
	return nil
}

// findEndless looks only where the type has a quantity: elsewhere 1e34567 may be a commit's hash.
func findEndless(text []byte, into any) (path string, found bool) {
	if !hasLongExponent(text) {
		return "", false
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // The typed decoding says what is wrong.
	return endlessIn(value, reflect.TypeOf(into))
}

// hasLongExponent is a quick look, which spares most objects a second decoding.
func hasLongExponent(text []byte) bool {
	for i, c := range text {
		if c == 'e' || c == 'E' {
			if digits := bytes.TrimLeft(text[i+1:], "+-"); len(digits)-len(bytes.TrimLeft(digits, "0123456789")) >= 4 {
				return true
			}
		}
	}
	return false
}

func endlessIn(value any, t reflect.Type) (path string, found bool) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[resource.Quantity]() {
		return "", IsEndless(fmt.Sprint(value))
	}
	switch value := value.(type) {
	case []any:
		for i := 0; t.Kind() == reflect.Slice && i < len(value); i++ {
			if path, found := endlessIn(value[i], t.Elem()); found {
				return join("["+strconv.Itoa(i)+"]", path), true
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if child := typeAt(t, key); child != nil {
				if path, found := endlessIn(value[key], child); found {
					return join(key, path), true
				}
			}
		}
	}
	return "", false
}

// typeAt is nil for a key that nothing decodes. Go takes a field's name in any letter case.
func typeAt(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	for name, field := range fieldsOf(t) {
		if strings.EqualFold(name, key) {
			return field
		}
	}
	return nil
}
