package soak

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sealift.dev/sealift/test/build"
	"sealift.dev/sealift/test/soak/audit"
	"sealift.dev/sealift/test/testfleet"
)

// store reads the etcd that the fleet's clusters share, through its JSON API. A watch
// through an API server would miss whatever came and went while that server restarted.
type store struct {
	url    string
	client *http.Client
}

// keyRange asks for all keys. Each is /CLUSTER/RESOURCE/[NAMESPACE/]NAME, where a custom resource has its group too.
type keyRange struct {
	Key      []byte         `json:"key"`
	End      []byte         `json:"range_end"`
	KeysOnly bool           `json:"keys_only,omitempty"`
	From     audit.Revision `json:"start_revision,omitempty"`
}

var firstKey, pastLastKey = []byte("/"), []byte("0")

type entry struct {
	Key, Value []byte
	Created    audit.Revision `json:"create_revision,string"`
	Changed    audit.Revision `json:"mod_revision,string"`
}

// write is a new state of a key, or its deletion.
type write struct {
	Type  string
	Entry entry `json:"kv"`
}

func (w write) deletes() bool { return w.Type == "DELETE" }

func openStore(t *testing.T, f *testfleet.Fleet) store {
	state, roots := filepath.Join(f.Home, "state"), x509.NewCertPool()
	var ports map[string]int
	portsText, portsErr := os.ReadFile(filepath.Join(state, "ports.json"))
	ca, caErr := os.ReadFile(filepath.Join(state, "pki", "etcd-ca.crt"))
	own, err := tls.LoadX509KeyPair(filepath.Join(state, "pki", "etcd.crt"), filepath.Join(state, "pki", "etcd.key"))
	testfleet.Check(t, errors.Join(portsErr, caErr, err, json.Unmarshal(portsText, &ports)))
	roots.AppendCertsFromPEM(ca)
	return store{
		url:    fmt.Sprintf("https://127.0.0.1:%d/v3/", ports["etcd"]),
		client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{own}}}},
	}
}

func (s store) call(ctx context.Context, method, question string, read func(*json.Decoder) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+method, strings.NewReader(question))
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd's %s: %s", method, response.Status)
	}
	return read(json.NewDecoder(response.Body))
}

// keys lists them all, and gives the present revision.
func (s store) keys(ctx context.Context) (keys []string, now audit.Revision, err error) {
	var answer struct {
		KVs    []entry
		Header struct {
			Revision audit.Revision `json:",string"`
		}
	}
	err = s.call(ctx, "kv/range", build.JSON(keyRange{Key: firstKey, End: pastLastKey, KeysOnly: true}), func(d *json.Decoder) error { return d.Decode(&answer) })
	for _, kv := range answer.KVs {
		keys = append(keys, string(kv.Key))
	}
	return keys, answer.Header.Revision, err
}

var errGap = errors.New("etcd has compacted writes that the soak had not read")

// follow shows every write after a revision once, in order, however often etcd restarts. It returns when ctx ends.
func (s store) follow(ctx context.Context, seen audit.Revision, see func([]write)) error {
	for ctx.Err() == nil {
		question := `{"create_request":` + build.JSON(keyRange{Key: firstKey, End: pastLastKey, From: seen + 1}) + "}"
		err := s.call(ctx, "watch", question, func(d *json.Decoder) error {
			for {
				var answer struct {
					Result struct {
						Events    []write
						Compacted string `json:"compact_revision"`
					}
				}
				if err := d.Decode(&answer); err != nil {
					return err
				}
				if answer.Result.Compacted != "" {
					return errGap
				}
				if writes := answer.Result.Events; len(writes) > 0 {
					see(writes)
					seen = writes[len(writes)-1].Entry.Changed
				}
			}
		})
		if errors.Is(err, errGap) {
			return err
		}
		sleep(ctx, 250*time.Millisecond)
	}
	return nil
}
