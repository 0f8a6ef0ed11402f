package compat

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// rule reports whether what worked with a trait's old values works with its new ones.
type rule func(old, now []string) bool

// rules has the traits that may change. Any other must stay as it is, so a schema keyword that is new to us is guarded too.
var rules = map[string]rule{
	"enum":    func(old, now []string) bool { return len(now) == 0 || (len(old) > 0 && mayGrow(old, now)) },
	"maximum": mayRise, "maxItems": mayRise, "maxLength": mayRise, "maxProperties": mayRise,
	"minimum": mayFall, "minItems": mayFall, "minLength": mayFall, "minProperties": mayFall,

	"required": mayShrink, "pattern": mayShrink, "rule": mayShrink, "exclusiveMaximum": mayShrink, "exclusiveMinimum": mayShrink,

	"alias": mayGrow, "always": mayGrow, "arguments": mayGrow, "category": mayGrow, "inherited": mayGrow, "nullable": mayGrow,
	"selectable": mayGrow, "served": mayGrow, "x-kubernetes-preserve-unknown-fields": mayGrow,
}

func mayGrow(old, now []string) bool   { return sets.New(now...).HasAll(old...) }
func mayShrink(old, now []string) bool { return mayGrow(now, old) }
func mustStay(old, now []string) bool  { return mayGrow(old, now) && mayShrink(old, now) }

func mayRise(old, now []string) bool {
	return len(now) == 0 || (len(old) > 0 && number(now) >= number(old))
}

func mayFall(old, now []string) bool {
	return len(now) == 0 || (len(old) > 0 && number(now) <= number(old))
}

func number(values []string) float64 {
	value, _ := strconv.ParseFloat(values[0], 64) // A schema's bounds are numbers.
	return value
}

// breaks lists the changes to a part that could break a user of the old one.
func breaks(path string, old, now *part) (problems []string) {
	for _, trait := range sets.List(sets.KeySet(old.traits).Union(sets.KeySet(now.traits))) {
		allows, known := rules[trait]
		if !known {
			allows = mustStay
		}
		if before, after := old.traits[trait], now.traits[trait]; !allows(before, after) {
			problems = append(problems, fmt.Sprintf("%s: %s was %v, and is %v", path, trait, before, after))
		}
	}
	below := func(name string) string { return strings.TrimSpace(path + " " + name) }
	for _, name := range slices.Sorted(maps.Keys(old.parts)) {
		if now.parts[name] == nil {
			problems = append(problems, below(name)+": removed")
		} else {
			problems = append(problems, breaks(below(name), old.parts[name], now.parts[name])...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.parts)) {
		if old.parts[name] == nil && now.parts[name].traits["required"] != nil {
			problems = append(problems, below(name)+": new, and required")
		}
	}
	return problems
}
