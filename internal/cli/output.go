package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"sealift.dev/sealift/internal/scheme"
)

const wide = "wide"

// output is kubectl's -o flag.
type output struct {
	*genericclioptions.PrintFlags

	noHeaders bool
}

func newOutput() *output { return &output{PrintFlags: genericclioptions.NewPrintFlags("")} }

func (o *output) add(command *cobra.Command) {
	o.AddFlags(command)
	command.Flags().BoolVar(&o.noHeaders, "no-headers", false, "leave out a table's first line")
	command.Flags().Lookup("output").Usage = "json, yaml, wide, name, jsonpath=... or go-template=..."
	for _, name := range []string{"allow-missing-template-keys", "show-managed-fields", "template"} {
		command.Flags().Lookup(name).Hidden = true
	}
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json", "yaml", wide, "name"}, cobra.ShellCompDirectiveNoFileComp))
}

func (o *output) isTable() bool { return *o.OutputFormat == "" || o.isWide() }

func (o *output) isWide() bool { return *o.OutputFormat == wide }

// check refuses an unknown format, so that a command can do that before it changes anything.
func (o *output) check() error {
	if o.isTable() {
		return nil
	}
	_, err := o.ToPrinter()
	if genericclioptions.IsNoCompatiblePrinterError(err) {
		return fmt.Errorf("there is no output format %q; use json, yaml, wide, name, jsonpath=... or go-template=TEMPLATE", *o.OutputFormat)
	}
	return err
}

// spelling keeps a member's words in an object from commanding a terminal. A program that reads them gets them as they are.
type spelling struct{ to io.Writer }

func (s spelling) Write(text []byte) (int, error) {
	_, err := io.WriteString(s.to, printable(string(text)))
	return len(text), err
}

// printObjects prints a List, or the one object if that was asked for by name.
func printObjects[T client.Object](o *output, to io.Writer, objects []T, single bool) error {
	if err := o.check(); err != nil {
		return err
	}
	printer, _ := o.ToPrinter()
	if file, isFile := to.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		to = spelling{to}
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("List"))
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, scheme.Scheme)
		if err != nil {
			return err
		}
		object.GetObjectKind().SetGroupVersionKind(kind)
		if single {
			return printer.PrintObj(object, to)
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, unstructured.Unstructured{Object: fields})
	}
	return printer.PrintObj(list, to)
}

// table lines its cells up as kubectl does.
type table [][]string

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		// A member's words may hold anything, and must not move the cursor or break the columns.
		if row[i] = printable(strings.Join(strings.Fields(fmt.Sprint(cell)), " ")); row[i] == "" {
			row[i] = "-"
		}
	}
	*t = append(*t, row)
}

// print writes the columns from first up to, and not with, last.
func (t table) print(to io.Writer, indent string, first, last int) error {
	w := printers.GetNewTabWriter(to)
	for _, row := range t {
		say(w, "%s%s", indent, strings.Join(row[first:min(last, len(row))], "\t"))
	}
	return w.Flush()
}

// printTable leaves out the columns from narrow on, unless the output is wide.
func (o *output) printTable(to io.Writer, t table, first, narrow int) error {
	if o.isWide() {
		narrow = len(t[0])
	}
	if o.noHeaders {
		t = t[1:]
	}
	return t.print(to, "", first, narrow)
}

func age(since metav1.Time) string { return duration.HumanDuration(time.Since(since.Time)) }

// addFormatFlag is -o for a command that uses printValue.
func addFormatFlag(command *cobra.Command, format *string) {
	command.Flags().StringVarP(format, "output", "o", "", "json or yaml")
}

// printValue prints what is not a Kubernetes object.
func (a *app) printValue(format string, value any, plain func() error) error {
	var text []byte
	var err error
	switch format {
	case "", wide:
		return plain()
	case "json":
		text, err = json.MarshalIndent(value, "", "  ")
	case "yaml":
		text, err = yaml.Marshal(value)
	default:
		err = fmt.Errorf("there is no output format %q; use json or yaml", format)
	}
	if err == nil {
		say(a.Out, "%s", strings.TrimSpace(string(text)))
	}
	return err
}
