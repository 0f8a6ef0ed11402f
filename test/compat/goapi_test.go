package compat

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"sealift.dev/sealift/test/testfleet"
)

const module = "sealift.dev/sealift"

func TestGoAPI(t *testing.T) {
	now := outline(t, "./api/...", "./charts")
	for _, problem := range goBreaks(t, baseline(t, "go.txt", now), now) {
		t.Error(problem)
	}
}

// outline is a txtar of some packages' source, with no comments or function bodies. Each file is named for its package.
// Unlike the compiler's export data, that can be read in a diff, and by every later Go.
func outline(t *testing.T, patterns ...string) string {
	found, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles, Dir: testfleet.Root()}, patterns...)
	testfleet.Check(t, err)
	var archive txtar.Archive
	for _, pkg := range found {
		for _, path := range pkg.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			testfleet.Check(t, err)
			for _, declaration := range file.Decls {
				if function, is := declaration.(*ast.FuncDecl); is {
					function.Body = nil
				}
			}
			var text bytes.Buffer
			testfleet.Check(t, format.Node(&text, token.NewFileSet(), file))
			archive.Files = append(archive.Files, txtar.File{Name: pkg.PkgPath, Data: bytes.ReplaceAll(text.Bytes(), []byte("\n\n"), []byte("\n"))})
		}
	}
	return string(txtar.Format(&archive))
}

// release type-checks the packages of an outline.
type release struct {
	positions *token.FileSet
	files     map[string][]*ast.File
	checked   map[string]*types.Package
}

func parseRelease(t *testing.T, outline string) release {
	r := release{token.NewFileSet(), map[string][]*ast.File{}, map[string]*types.Package{}}
	for _, source := range txtar.Parse([]byte(outline)).Files {
		file, err := parser.ParseFile(r.positions, source.Name, source.Data, parser.SkipObjectResolution)
		testfleet.Check(t, err)
		r.files[source.Name] = append(r.files[source.Name], file)
	}
	return r
}

// needs lists what it imports from outside the outline.
func (r release) needs() (paths []string) {
	for _, file := range slices.Concat(slices.Collect(maps.Values(r.files))...) {
		for _, spec := range file.Imports {
			if path, _ := strconv.Unquote(spec.Path.Value); r.files[path] == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (r release) Import(path string) (_ *types.Package, err error) {
	if r.checked[path] == nil {
		r.checked[path], err = (&types.Config{Importer: r, IgnoreFuncBodies: true}).Check(path, r.positions, r.files[path], nil)
	}
	return r.checked[path], err
}

func (r release) module(t *testing.T, imported []*packages.Package) *apidiff.Module {
	for _, pkg := range imported {
		r.checked[pkg.PkgPath] = pkg.Types
	}
	m := &apidiff.Module{Path: module}
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		pkg, err := r.Import(path)
		testfleet.Check(t, err)
		m.Packages = append(m.Packages, pkg)
	}
	return m
}

// goBreaks reads both outlines against today's dependencies.
func goBreaks(t *testing.T, oldOutline, newOutline string) (problems []string) {
	old, now := parseRelease(t, oldOutline), parseRelease(t, newOutline)
	var imported []*packages.Package
	if needs := append(old.needs(), now.needs()...); len(needs) > 0 {
		var err error
		imported, err = packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testfleet.Root()}, needs...)
		testfleet.Check(t, err)
	}
	for _, change := range apidiff.ModuleChanges(old.module(t, imported), now.module(t, imported)).Changes {
		if !change.Compatible {
			problems = append(problems, change.Message)
		}
	}
	return problems
}

func TestTheGoGuardTellsBreaksFromAdditions(t *testing.T) {
	released := fmt.Sprintf(`-- %s/api/things --
package things
const Label = "sealift.dev/thing"
type Thing struct { Size int32 }
func (t *Thing) Grow(by int)
type Sizer interface { Size() int }
`, module)
	for name, c := range map[string]struct{ from, to, want string }{
		"a new field":           {"Size int32", "Size int32; Name string", ""},
		"a new function":        {"type Sizer", "func New() *Thing\ntype Sizer", ""},
		"a removed field":       {"Size int32", "Count int32", "Thing.Size: removed"},
		"another type":          {"Size int32", "Size int64", "Thing.Size: changed from int32 to int64"},
		"another value":         {`/thing"`, `/other"`, "Label: value changed"},
		"another signature":     {"by int", "by, most int", "Grow: changed"},
		"more to implement":     {"Size() int", "Size() int; Name() string", "Sizer.Name: added"},
		"a package that's gone": {"api/things", "api/others", "api/things: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, goBreaks(t, released, strings.Replace(released, c.from, c.to, 1)), c.want)
		})
	}
}
