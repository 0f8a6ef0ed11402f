package chart

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestSetGoesByTheSchemasType(t *testing.T) {
	values, err := Values{}.Merge("file", []byte("hub: {replicas: 3, port: 1}\n---\n---\nhub: {port: null}"))
	for _, setting := range []string{"image.tag=1.10", "hub.moduleSources={a,b}", "hub.hostNetwork=true", "runner.extraArgs="} {
		var setErr error
		values, setErr = values.Set(setting)
		err = errors.Join(err, setErr)
	}
	want, wantErr := Values{}.Merge("want", []byte(`{image: {tag: "1.10"}, hub: {replicas: 3, moduleSources: [a, b], hostNetwork: true}, runner: {extraArgs: []}}`))
	if err := errors.Join(err, wantErr); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, values); diff != "" {
		t.Error(diff)
	}
}

func TestSetReadsHelmsForms(t *testing.T) {
	for setting, file := range map[string]string{
		"image.repository=r/s,image.tag=v1":                                      "image: {repository: r/s, tag: v1}",
		"hub.port=1,hub.extraArgs={-a,hub.b=c},runner.replicas=0":                "{hub: {port: 1, extraArgs: [-a, hub.b=c]}, runner: {replicas: 0}}",
		"hub.moduleSources=a,example.com/b?ref=c,hub.port=1":                     "hub: {moduleSources: [a, 'example.com/b?ref=c'], port: 1}",
		`runner.serviceAccountAnnotations.eks\.amazonaws\.com/role-arn=r`:        "runner: {serviceAccountAnnotations: {eks.amazonaws.com/role-arn: r}}",
		"hub.nodeSelector.gpu=true,hub.nodeSelector.a=b,hub.nodeSelector.a=null": "hub: {nodeSelector: {gpu: 'true'}}",
	} {
		got, err := Values{}.Set(setting)
		want, wantErr := Values{}.Merge("want", []byte(file))
		if diff := cmp.Diff(want, got); diff != "" || errors.Join(err, wantErr) != nil {
			t.Errorf("%s: %v\n%s", setting, errors.Join(err, wantErr), diff)
		}
	}
	if _, err := (Values{}).Set("hub.tolerations[0].key=a"); err == nil || !strings.Contains(err.Error(), "in a file with -f") {
		t.Errorf("a list's index gave %v", err)
	}
}

func TestBadValuesNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		"- hub":                          "must be a map",
		"hub: {keepFinished: 3 days}":    "hub.keepFinished should match",
		"hub: {externalAddress: nobody}": "hub.externalAddress should match",
		"hubs: {}":                       "hubs is none of the chart's values",
	} {
		values, err := Values{}.Merge("file", []byte(text))
		if err == nil {
			_, err = values.complete()
		}
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", text, err, cause)
		}
	}
}

func TestAValuesFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = "hub:\n  replicas: 3\ncertificates:\n  caBundle: |\n    a\n    b\n"
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	want := Values{"hub": map[string]any{"replicas": int64(3)}, "certificates": map[string]any{"caBundle": "a\nb\n"}}
	for name, text := range map[string]string{"plain": plain, "a byte order mark": "\ufeff" + plain, "Windows line ends": windows, "UTF-16": utf16} {
		got, err := Values{}.Merge("file", []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}
