package compat

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/testfleet"
)

var saveWith = flag.String("save-with", "", "a folder with a release's two programs, to save a fleet with")

const (
	savedDir   = "testdata/saved"
	recordFile = "record.json"
	// savedHost is the host name that hack/compat.mk saves under. Kubernetes stores it in its leases and events.
	savedHost = "sealift"
)

// record is what a fleet held and said just before it was saved. It lies in the saved folder.
type record struct {
	Saved   time.Time                   `json:"saved"`
	Objects []unstructured.Unstructured `json:"objects"`
	Answers map[string]json.RawMessage  `json:"answers"`
}

// unsaved matches the logs, and what "up" writes anew: the keys, and the files that hold keys or paths.
var unsaved = regexp.MustCompile(`^logs/|\.(key|crt)$|kubeconfig$|/(nodes|processes)\.json$`)

func TestSave(t *testing.T) {
	if *saveWith == "" {
		t.Skip(`"make compat-save" runs it at a release`)
	}
	if host, _ := os.Hostname(); host != savedHost {
		t.Fatalf(`the fleet would store the host name %s; use "make compat-save"`, host)
	}
	w := world{t, testfleet.New(t)}
	w.fleet.Bin = *saveWith
	w.up(fleetFile, "--fleet", "-")
	w.setScene()
	r := record{Saved: time.Now().UTC(), Objects: w.objects(), Answers: map[string]json.RawMessage{}}
	for _, question := range questions {
		r.Answers[question] = w.answer(question)
	}
	w.fleet.Must(t, "down")
	w.check(os.WriteFile(filepath.Join(w.fleet.Home, recordFile), []byte(strings.ReplaceAll(build.JSON(r), testfleet.Root(), "")), 0o600))
	version := strings.Fields(w.fleet.Must(t, "version"))[1]
	w.check(os.MkdirAll(savedDir, 0o750))
	w.check(os.WriteFile(filepath.Join(savedDir, version+".tar.gz"), pack(t, w.fleet.Home), 0o600))
}

// objects gives all that users have made on the hub, and the Secret that has the cloud resource's outputs.
func (w world) objects() []unstructured.Unstructured {
	var list unstructured.UnstructuredList
	w.check(list.UnmarshalJSON([]byte(w.kubectl("hub", "get", "-o", "json",
		"appwrappers,jobarrays,jobs,queues,instancecatalogs,propagationpolicies,deployments,cloudresourceplans,cloudresources,secrets"))))
	return list.Items
}

// pack refuses a file that holds a key, or names the checkout or the user's home.
func pack(t *testing.T, dir string) []byte {
	home, err := os.UserHomeDir()
	testfleet.Check(t, err)
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // The level is valid.
	archive, folder := tar.NewWriter(zipper), os.DirFS(dir)
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || unsaved.MatchString(path) {
			return err
		}
		data, readErr := fs.ReadFile(folder, path)
		for _, private := range []string{"PRIVATE KEY", testfleet.Root(), home + "/"} {
			if bytes.Contains(data, []byte(private)) {
				t.Errorf("%s holds %q", path, private)
			}
		}
		headerErr := archive.WriteHeader(&tar.Header{Name: path, Mode: 0o600, Size: int64(len(data))})
		_, err = archive.Write(data)
		return errors.Join(readErr, headerErr, err)
	})
	testfleet.Check(t, errors.Join(err, archive.Close(), zipper.Close()))
	return packed.Bytes()
}
