package provision

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/limits"
	"sealift.dev/sealift/internal/scheduler"
	"sealift.dev/sealift/internal/topology"
	"sealift.dev/sealift/internal/workload"
)

// site is a cluster that the hub has made, or is about to.
type site struct {
	// Cluster is as it was observed. For a new one, it has only the description.
	Cluster
	scheduler.Snapshot
	next  *clusterv1beta1.Cluster
	order sealiftv1alpha1.Order
	menu  Menu
	pools map[string]*pool
	draft *scheduler.Site

	// wanted has the nodes that waiting gangs are to use, real or not.
	wanted           sets.Set[string]
	doomed           bool
	reasons, vacates []string
	blame            Blame
}

// pool is the nodes of one entry of a topology.
type pool struct {
	rooms []scheduler.Room
	// model is what one more would be like: a real one if there is any. It is nil if that is unknown.
	model *scheduler.Node
	// arrived counts those that are ready for work and are to stay.
	arrived int32
	// shrinking says that its retiring nodes have been given up.
	shrinking bool
}

func retiring(room scheduler.Room) bool {
	return room.Labels[sealiftv1alpha1.RetiringLabel] == "true" && room.Cordoned
}

func (s *site) entries() []clusterv1beta1.Worker {
	return s.next.Spec.Topology.Workers.MachineDeployments
}

// owed is how many nodes an entry still waits for.
func (s *site) owed(entry clusterv1beta1.Worker) int32 {
	return max(ptr.Deref(entry.Replicas, 0)-s.pools[entry.Name].arrived, 0)
}

func (s *site) busy(room scheduler.Room) bool { return room.Held || s.Member.Busy.Has(room.Name) }

// open reports whether gangs may count on the site. While it is starting, its member need not be there yet.
func (s *site) open() bool {
	return !s.doomed && !s.next.IsPaused() && !s.Member.Closed && (s.Usable || s.order.Since != nil)
}

func (p *plan) observe(c Cluster) *site {
	s := &site{Cluster: c, Snapshot: p.Draft.Members[c.Name], next: c.DeepCopy(), menu: p.Menu(c.Labels[sealiftv1alpha1.QueueLabel]), pools: map[string]*pool{}, wanted: sets.New[string]()}
	_ = json.Unmarshal([]byte(c.Annotations[sealiftv1alpha1.OrderAnnotation]), &s.order) // With no order, it can only shrink and go.
	for _, entry := range s.entries() {
		own := &pool{}
		if m, known := c.Workers[entry.Name]; known {
			own.model = m.Node(p.Rules.Catalog, c.Footprint.Cloud, c.Footprint.Region)
		}
		own.rooms = slices.DeleteFunc(slices.Clone(s.Rooms), func(room scheduler.Room) bool { return room.Labels[sealiftv1alpha1.PoolLabel] != entry.Name })
		own.shrinking = len(own.rooms) > int(ptr.Deref(entry.Replicas, 0)) && slices.ContainsFunc(own.rooms, retiring)
		foreseen := own.model
		for _, room := range own.rooms {
			works := arrived(room, foreseen)
			if (works || s.busy(room)) && (!own.shrinking || !retiring(room)) {
				own.arrived++
			}
			if works && !room.Cordoned {
				own.model = &scheduler.Node{Labels: room.Labels, Taints: room.Taints, Allocatable: less(room.Allocatable, c.Member.System[room.Name]), Ready: true}
			}
		}
		s.pools[entry.Name] = own
	}
	return s
}

// arrived waits for a node's network and its devices, which come some time after it is Ready.
func arrived(room scheduler.Room, foreseen *scheduler.Node) bool {
	for name, quantity := range ptr.Deref(foreseen, scheduler.Node{}).Allocatable {
		if workload.IsExtendedResource(name) && !quantity.IsZero() && new(room.Allocatable[name]).IsZero() {
			return false
		}
	}
	return room.Ready && !slices.ContainsFunc(room.Taints, func(taint corev1.Taint) bool {
		return strings.HasSuffix(taint.Key, "not-ready") || strings.HasSuffix(taint.Key, "uninitialized")
	})
}

// furnish gives the draft a site's nodes as they will be: those that are there, and then those that are on their way.
func (p *plan) furnish(s *site) {
	s.draft = p.Draft.Site(s.next.Name, s.next.Labels)
	for _, room := range s.Rooms {
		own := cmp.Or(s.pools[room.Labels[sealiftv1alpha1.PoolLabel]], &pool{})
		if retiring(room) && !own.shrinking {
			room.Cordoned, room.Taints = false, slices.DeleteFunc(slices.Clone(room.Taints), func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnschedulable })
		}
		if arrived(room, own.model) {
			s.draft.Add(room)
		}
	}
	for _, entry := range s.entries() {
		for i := int32(0); i < s.owed(entry) && s.pools[entry.Name].model != nil; i++ {
			room := scheduler.Room{Node: *s.pools[entry.Name].model}
			room.Name = entry.Name + "+" + strconv.Itoa(int(i))
			room.Labels = labels.Merge(room.Labels, labels.Set{corev1.LabelHostname: room.Name})
			s.draft.Add(room)
		}
	}
}

// found gives a cluster that is not made yet a name that follows from its gang, so that no retry makes a second.
func (p *plan) found(w *scheduler.Want, o *offer) *site {
	s := &site{next: o.cluster(), order: sealiftv1alpha1.Order{Choice: o.key}, menu: p.Menu(w.Queue), pools: map[string]*pool{}, wanted: sets.New[string]()}
	for salt := 0; salt == 0 || slices.ContainsFunc(p.footprints, func(f limits.Footprint) bool { return path.Base(f.Cluster) == s.next.Name }); salt++ {
		s.next.Name = cmp.Or(nameFrom(w.Workspace, 20), "team") + "-" + topology.Suffix(w.ID, o.key, strconv.Itoa(salt))
	}
	s.next.Labels = labels.Merge(o.Labels, labels.Set{
		sealiftv1alpha1.ProvisionedLabel: "true", sealiftv1alpha1.JoinLabel: "true",
		sealiftv1alpha1.WorkspaceLabel: w.Workspace, sealiftv1alpha1.StageLabel: w.Stage, sealiftv1alpha1.QueueLabel: w.Queue,
	})
	s.next.Finalizers, s.Footprint, s.draft = []string{sealiftv1alpha1.JoinFinalizer}, o.base, p.Draft.Site(s.next.Name, s.next.Labels)
	s.Footprint.Cluster, s.Footprint.Workspace, s.Footprint.Stage = o.Namespace+"/"+s.next.Name, w.Workspace, w.Stage
	return s
}

// occupied reports whether a site has work or data that deleting it would lose.
func (s *site) occupied() bool {
	return s.Tenants > 0 || s.Pinned != "" || s.Member.Claims || slices.ContainsFunc(s.Rooms, s.busy)
}

func names(rooms []scheduler.Room) (all []string) {
	for _, room := range rooms {
		all = append(all, room.Name)
	}
	return all
}
