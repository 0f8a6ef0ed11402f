package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"sealift.dev/sealift/test/testfleet"
)

// questions are command lines that print JSON about the scene, and change nothing.
var questions = []string{
	"list", "list running", "list sweep", "list --propagated",
	"why waiting", "why sweep", "why deployment/web", "why cloudresource/note",
	"describe finished", "describe failed", "describe running",
	"usage --by queue", "usage --by namespace", "usage --by user", "usage --by member",
	"member list", "queue list", "resource list", "policy explain", "check", "local ps", "version",
	"submit --dry-run -f ../../examples/gang.yaml", "run --dry-run --image trainer -- train", "run --dry-run --array 0-1 --image trainer -- train",
	"simulate --jobs 20", "plan inspect testdata/module", "catalog import --dry-run --cloud local ../../examples/prices.csv",
}

func (w world) answer(question string) json.RawMessage {
	w.Helper()
	flags, command, _ := strings.Cut(question, "-- ")
	return json.RawMessage(w.fleet.Must(w, strings.Fields(flags+" -o json "+command)...))
}

// shape gives the names and types in an answer. An object of a kind is known by that alone, since its fields have baselines.
func shape(t *testing.T, answer json.RawMessage) *part {
	var value any
	testfleet.Check(t, json.Unmarshal(answer, &value))
	p := newPart()
	describeValue(p, value)
	return p
}

func describeValue(p *part, value any) {
	if value != nil {
		p.note("type", fmt.Sprintf("%T", value))
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			describeValue(p.at("[]"), item)
		}
	case map[string]any:
		if kind := value["kind"]; value["apiVersion"] != nil && kind != "List" {
			p.note("kind", fmt.Sprint(value["apiVersion"], " ", kind))
			return
		}
		for name, field := range value {
			describeValue(p.at(name), field)
		}
	}
}

// answersAsBefore asks all that the saving release was asked.
func (w world) answersAsBefore(answers map[string]json.RawMessage) {
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		for _, problem := range breaks(question, shape(w.T, answers[question]), shape(w.T, w.answer(question))) {
			w.Error(problem)
		}
	}
}

func TestEveryCommandThatPrintsJSONIsAsked(t *testing.T) {
	root, asked := commands(t), map[*cobra.Command]bool{}
	for _, question := range questions {
		command, _, err := root.Find(strings.Fields(question))
		testfleet.Check(t, err)
		asked[command] = true
	}
	for queue := []*cobra.Command{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if command := queue[0]; command.Flag("output") != nil && !asked[command] {
			t.Errorf("add a question for %q", command.CommandPath())
		}
	}
}

func TestTheAnswerGuardTellsBreaksFromAdditions(t *testing.T) {
	const released = `{"apiVersion": "v1", "kind": "List", "total": 1.5, "items": [{"apiVersion": "a/v1", "kind": "Job", "size": 1}]}`
	for name, c := range map[string]struct{ from, to, want string }{
		"a new field":     {`"total"`, `"more": 1, "total"`, ""},
		"another figure":  {"1.5", "2", ""},
		"a removed field": {"total", "sum", "list total: removed"},
		"another type":    {"1.5", `"1.5"`, "list total: type was [float64], and is [string]"},
		"another kind":    {"Job", "Gang", "list items []: kind was [a/v1 Job], and is [a/v1 Gang]"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, breaks("list", shape(t, []byte(released)), shape(t, []byte(strings.Replace(released, c.from, c.to, 1)))), c.want)
		})
	}
}
