// Package fleet defines the fleet file, which describes the members of a local fleet and their nodes.
package fleet

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	kjson "sigs.k8s.io/json"

	"sealift.dev/sealift/internal/document"
	"sealift.dev/sealift/internal/install"
)

// Fleet is a fleet file.
type Fleet struct {
	Hub     Hub      `json:"hub,omitzero"`
	Runner  Runner   `json:"runner,omitzero"`
	Members []Member `json:"members"`
}

// Hub holds what an administrator would set with the flags of "sealift hub".
type Hub struct {
	// KeepFinished is how long a finished job stays. Zero is for ever.
	KeepFinished metav1.Duration `json:"keepFinished,omitzero"`
	// ClusterAPI is standalone if absent.
	ClusterAPI install.ClusterAPI `json:"clusterAPI,omitempty"`
	// ModuleSources is every repository on this machine if absent.
	ModuleSources []string `json:"moduleSources,omitempty"`
	// Profiling serves Go's profiles beside the hub's metrics.
	Profiling bool `json:"profiling,omitempty"`
}

// Sources are the repositories that plans may name.
func (h Hub) Sources() []string {
	if len(h.ModuleSources) == 0 {
		return []string{"file:///"}
	}
	return h.ModuleSources
}

// Runner holds what an administrator would set with the flags of "sealift runner".
type Runner struct {
	Terraform      string          `json:"terraform,omitempty"`
	ProviderMirror string          `json:"providerMirror,omitempty"`
	Concurrency    int             `json:"concurrency,omitempty"`
	CheckEvery     metav1.Duration `json:"checkEvery,omitzero"`
}

// Mode says who makes clusters from their classes.
func (h Hub) Mode() install.ClusterAPI { return cmp.Or(h.ClusterAPI, install.Standalone) }

// Member is one cluster.
type Member struct {
	Name   string `json:"name"`
	Region string `json:"region,omitempty"`
	// Labels go on its MemberCluster.
	Labels    map[string]string `json:"labels,omitempty"`
	PodGroups PodGroups         `json:"podGroups,omitempty"`
	// MaxTokenLife caps the tokens that it grants, as clouds do. Zero is no cap.
	MaxTokenLife metav1.Duration `json:"maxTokenLife,omitzero"`
	Nodes        []Pool          `json:"nodes,omitempty"`
}

// Pool is some identical nodes.
type Pool struct {
	// Count is 1 if absent.
	Count    *int                `json:"count,omitempty"`
	Labels   map[string]string   `json:"labels,omitempty"`
	Capacity corev1.ResourceList `json:"capacity"`
	Taints   []Taint             `json:"taints,omitempty"`
	Devices  []Devices           `json:"devices,omitempty"`

	// StartDelay is how long each pod takes to start, as if it were pulling its image.
	StartDelay metav1.Duration `json:"startDelay,omitzero"`
	// SlowStop makes each deleted pod take its whole termination grace period.
	SlowStop bool `json:"slowStop,omitempty"`
	// HostnameSuffix makes a node's hostname label differ from its name.
	HostnameSuffix string `json:"hostnameSuffix,omitempty"`
}

// Devices are those that each node of a pool offers through DRA. Their DeviceClass has the driver's name.
type Devices struct {
	Driver string `json:"driver"`
	Count  int    `json:"count"`
}

// PodGroups is the newest version of the PodGroup API that a member serves.
type PodGroups string

// The sorts of member.
const (
	PodGroupsDefault PodGroups = ""
	PodGroupsAlpha   PodGroups = "v1alpha3"
	PodGroupsOff     PodGroups = "false"
)

// UnmarshalJSON takes a boolean or a version.
func (p *PodGroups) UnmarshalJSON(data []byte) error {
	switch word := PodGroups(strings.Trim(string(data), `"`)); word {
	case "true", "v1beta1", "null":
		*p = PodGroupsDefault
	case PodGroupsAlpha, PodGroupsOff:
		*p = word
	default:
		return errors.New("must be true, false, v1beta1 or v1alpha3")
	}
	return nil
}

// Taint is a node's taint, written as a Node has it or as kubectl takes it.
type Taint corev1.Taint

// UnmarshalJSON takes either form.
func (t *Taint) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		unknown, err := kjson.UnmarshalStrict(data, (*corev1.Taint)(t))
		return errors.Join(append(unknown, err)...)
	}
	pair, effect, _ := strings.Cut(text, ":")
	t.Key, t.Value, _ = strings.Cut(pair, "=")
	t.Effect = corev1.TaintEffect(effect)
	return nil
}

//go:embed default.yaml
var defaultFile []byte

// Default is the fleet that starts when no file is given.
func Default() (*Fleet, error) { return Parse("the built-in fleet", defaultFile) }

// Parse reads and checks a fleet file.
func Parse(file string, data []byte) (*Fleet, error) {
	documents, err := document.Parse(file, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, fmt.Errorf("%s: it is empty; a fleet file lists its members", file)
	case len(documents) > 1:
		return nil, documents[1].Errorf("", "a fleet file holds one document, and this is a second")
	}
	var fleet Fleet
	if err := documents[0].Decode(&fleet); err != nil {
		return nil, err
	}
	var errs []error
	for _, err := range fleet.check() {
		errs = append(errs, documents[0].Errorf(err.Field, "%s", err.ErrorBody()))
	}
	return &fleet, errors.Join(errs...)
}

// Node is one node of a pool.
type Node struct {
	Name string
	Pool *Pool
}

// AllNodes names the member's nodes MEMBER-1, MEMBER-2 and so on, across its pools.
func (m *Member) AllNodes() []Node {
	var nodes []Node
	for i := range m.Nodes {
		for range ptr.Deref(m.Nodes[i].Count, 1) {
			nodes = append(nodes, Node{Name: m.Name + "-" + strconv.Itoa(len(nodes)+1), Pool: &m.Nodes[i]})
		}
	}
	return nodes
}

// StandInLabel is true on every node of a local fleet.
const StandInLabel = "local.sealift.dev/stand-in"

// Object is the Node that stands for a node of the member.
func (m *Member) Object(n Node) *corev1.Node {
	own := labels.Set{corev1.LabelHostname: n.Name + n.Pool.HostnameSuffix, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", StandInLabel: "true"}
	if m.Region != "" {
		own[corev1.LabelTopologyRegion] = m.Region
	}
	capacity := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110"), corev1.ResourceEphemeralStorage: resource.MustParse("1Ti")}
	for name, quantity := range n.Pool.Capacity {
		capacity[name] = quantity
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: labels.Merge(own, n.Pool.Labels)},
		Status:     corev1.NodeStatus{Capacity: capacity, Allocatable: capacity},
	}
	for _, taint := range n.Pool.Taints {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint(taint))
	}
	return node
}
