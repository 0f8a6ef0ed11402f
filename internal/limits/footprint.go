package limits

import (
	"cmp"
	"strings"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
)

// Footprint is what one cluster counts for.
type Footprint struct {
	// Cluster is its NAMESPACE/NAME.
	Cluster   string `json:"cluster"`
	Workspace string `json:"workspace"`
	Stage     string `json:"stage,omitempty"`
	Cloud     string `json:"cloud,omitempty"`
	Region    string `json:"region,omitempty"`
	// Nodes are by instance type; those of an unknown one are under "". Accelerators are priced by themselves. Neither holds a zero.
	Nodes        map[string]int64 `json:"nodes,omitempty"`
	Accelerators map[string]int64 `json:"accelerators,omitempty"`
	// Managed says that the cloud charges for the control plane.
	Managed bool `json:"managed,omitempty"`
	// Unknown says why its nodes cannot be told, if they cannot.
	Unknown string `json:"unknown,omitempty"`
}

// With gives the footprint with more nodes, each of which has some accelerators.
func (f Footprint) With(instanceType string, accelerators map[string]int64, nodes int64) Footprint {
	if nodes > 0 {
		f.Nodes, f.Accelerators = sum(f.Nodes, map[string]int64{instanceType: 1}, nodes), sum(f.Accelerators, accelerators, nodes)
	}
	return f
}

func sum(counts, each map[string]int64, times int64) map[string]int64 {
	all := largerEach(nil, counts)
	for name, count := range each {
		all[name] += count * times
	}
	return all
}

// Subject is whose limits it counts against.
func (f Footprint) Subject() Subject {
	return Subject{ResourceType: cloudv2beta1.ResourceTypeCluster, Cloud: f.Cloud, Workspace: f.Workspace, Stage: f.Stage}
}

// TotalNodes counts those of every type.
func (f Footprint) TotalNodes() (total int64) {
	for _, count := range f.Nodes {
		total += count
	}
	return total
}

func (f Footprint) unknownType() string {
	if f.Nodes[""] > 0 {
		return "its class gives no instance type; the annotation " + sealiftv1alpha1.MachinesAnnotation + " can state one"
	}
	return ""
}

func (f Footprint) unknownRegion() string {
	if f.Region == "" {
		return cmp.Or(f.Unknown, "its class gives no region; the annotation "+sealiftv1alpha1.MachinesAnnotation+" can state one")
	}
	return ""
}

// Usage is what a workspace has on one cloud.
type Usage struct {
	Clusters int64
	Nodes    map[string]int64
	// Uncounted names a cluster whose nodes cannot be told, if there is one.
	Uncounted string
}

// UsageOf adds up a workspace's clusters on a cloud, but for one. A cluster that is there twice counts once, at its largest.
func UsageOf(all []Footprint, s Subject, except string) Usage {
	byCluster, uncounted := map[string]map[string]int64{}, ""
	for _, f := range all {
		// One whose cloud cannot be told may be on any.
		if f.Cluster != except && f.Workspace == s.Workspace && strings.EqualFold(cmp.Or(f.Cloud, s.Cloud), s.Cloud) {
			if byCluster[f.Cluster] = largerEach(byCluster[f.Cluster], f.Nodes); f.Unknown+f.unknownType() != "" {
				uncounted = max(uncounted, f.Cluster)
			}
		}
	}
	usage := Usage{Clusters: int64(len(byCluster)), Uncounted: uncounted}
	for _, nodes := range byCluster {
		usage.Nodes = sum(usage.Nodes, nodes, 1)
	}
	return usage
}
