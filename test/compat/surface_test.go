// Package compat holds Sealift to its two promises: what was released keeps working, and what a release stored still opens.
// Its baselines are files, so it needs no history.
package compat

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sealift.dev/sealift/test/testfleet"
)

var renew = flag.Bool("renew", false, "write the baselines from this tree")

// part is something that users rely on, such as a kind, a field, a command or a flag.
type part struct {
	traits traits
	parts  map[string]*part
}

// traits has the values of each of a part's properties. Their names choose the rules that a change is judged by.
type traits map[string][]string

// yes is the value of a trait that is either there or not.
const yes = "true"

func newPart() *part { return &part{traits: traits{}, parts: map[string]*part{}} }

// at makes the part if it is not there yet.
func (p *part) at(name string) *part {
	if p.parts[name] == nil {
		p.parts[name] = newPart()
	}
	return p.parts[name]
}

// note passes over empty values, and keeps the others to one line.
func (p *part) note(trait string, values ...string) {
	for _, value := range values {
		if value = strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(value); value != "" && !slices.Contains(p.traits[trait], value) {
			p.traits[trait] = append(p.traits[trait], value)
		}
	}
}

func (p *part) mark(trait string, holds bool) {
	if holds {
		p.note(trait, yes)
	}
}

// text has a line for each part: a space for each level, its name, and its traits after tabs.
func (p *part) text(indent string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.parts)) {
		child := p.parts[name]
		text.WriteString(indent + name)
		for _, trait := range slices.Sorted(maps.Keys(child.traits)) {
			for _, value := range child.traits[trait] {
				fmt.Fprintf(&text, "\t%s=%s", trait, value)
			}
		}
		text.WriteString("\n" + child.text(indent+" "))
	}
	return text.String()
}

func parsePart(text string) *part {
	parents := []*part{newPart()}
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		name := strings.TrimLeft(cells[0], " ")
		level := len(cells[0]) - len(name)
		p := parents[level].at(name)
		for _, cell := range cells[1:] {
			trait, value, _ := strings.Cut(cell, "=")
			p.note(trait, value)
		}
		parents = append(parents[:level+1], p)
	}
	return parents[0]
}

// baseline gives what the last release had.
func baseline(t *testing.T, file, now string) string {
	t.Helper()
	path := filepath.Join("testdata", file)
	if *renew {
		testfleet.Check(t, os.WriteFile(path, []byte(now), 0o600))
	}
	text, err := os.ReadFile(path)
	testfleet.Check(t, err)
	if len(text) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return string(text)
}

// guard fails for each way in which a surface breaks with its baseline.
func guard(t *testing.T, file string, now *part) {
	t.Helper()
	for _, problem := range breaks("", parsePart(baseline(t, file, now.text(""))), now) {
		t.Error(problem)
	}
}

// expect wants one problem to hold a text or, if that is empty, no problem at all.
func expect(t *testing.T, problems []string, want string) {
	t.Helper()
	if found := strings.Join(problems, "\n"); !strings.Contains(found, want) || (want == "") != (found == "") {
		t.Errorf("got %q, want %q", problems, want)
	}
}
