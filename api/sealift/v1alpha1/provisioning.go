package v1alpha1

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
)

// Labels on a hub namespace or a Cluster. On a Cluster, only those who may create MemberClusters can set them.
const (
	WorkspaceLabel = "sealift.dev/workspace"
	StageLabel     = "sealift.dev/stage"
	// JoinLabel with the value true makes a Cluster a member. With WorkspaceLabel too, it serves only that workspace.
	JoinLabel = "sealift.dev/join"
	// ProvisionedLabel is true on the Clusters that the hub creates for gangs, and on their members. It resizes and deletes no others.
	ProvisionedLabel = "sealift.dev/provisioned"
)

// What the hub keeps on Clusters and their members.
const (
	// ClusterAnnotation is the NAMESPACE/NAME of a member's Cluster.
	ClusterAnnotation = "sealift.dev/cluster"
	// OrderAnnotation holds an Order, in JSON.
	OrderAnnotation = "sealift.dev/order"
	// RetiringLabel is true on an idle node that the hub has cordoned, and is about to give up.
	RetiringLabel = "sealift.dev/retiring"
	// PoolLabel names, on a node, its entry in the Cluster's topology.
	PoolLabel = clusterv1beta1.NodeLabelPrefix + "sealift-pool"
	// JoinFinalizer keeps a Cluster until its member has left the fleet.
	JoinFinalizer = "sealift.dev/member"
)

// MachinesAnnotation holds, on a ClusterClass, Machines in YAML or JSON.
const MachinesAnnotation = "sealift.dev/machines"

// EngineLabel is true on the Cluster API CRDs that Sealift has installed. Its engine runs only on those.
const EngineLabel = "sealift.dev/cluster-engine"

// WorkspaceOf gives the workspace of a namespace: its label, else x for ws-x, else its name.
func WorkspaceOf(namespace string, labels map[string]string) string {
	return cmp.Or(labels[WorkspaceLabel], strings.TrimPrefix(namespace, "ws-"))
}

// Provisioning lets a queue's gangs have clusters made for them.
type Provisioning struct {
	// The classes to choose from. Of those that the workspace's policies allow and that have not lately failed, a new cluster takes the cheapest.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	Classes []ClassChoice `json:"classes"`
	// How long a node stays without work before it goes. Absent means 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration such as 10m, and not negative"
	IdleTimeout *metav1.Duration `json:"idleTimeout,omitempty"`
	// How long new nodes may take to be ready, before another choice is tried. Absent means 20m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a duration such as 20m, and above zero"
	ReadyTimeout *metav1.Duration `json:"readyTimeout,omitempty"`
	// Namespaces whose pods are no work, and keep no node. kube-system is always one, and DaemonSets keep none either.
	// +optional
	SystemNamespaces []string `json:"systemNamespaces,omitempty"`
}

// ClassChoice is one way to make a cluster.
type ClassChoice struct {
	// The ClusterClass's namespace. Its Clusters are made there too.
	// +kubebuilder:validation:MinLength=1
	Namespace string `json:"namespace"`
	// Its name.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// The version of Kubernetes, such as v1.37.2.
	// +kubebuilder:validation:Pattern=`^v?[0-9]+\.[0-9]+\.[0-9]+([-+].+)?$`
	Version string `json:"version"`
	// Values for the class's variables.
	// +optional
	// +listType=map
	// +listMapKey=name
	Variables []clusterv1beta1.Variable `json:"variables,omitempty"`
	// A variable that sets the workers' instance type. The hub then chooses among all those in the catalog.
	// +optional
	InstanceTypeVariable string `json:"instanceTypeVariable,omitempty"`
	// How many machines the control plane has. Absent leaves that to its provider, and counts as 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	ControlPlaneReplicas *int32 `json:"controlPlaneReplicas,omitempty"`
	// Labels for its Clusters and their members, such as those that add-ons select clusters by.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// QueueProvisioningReady is the condition that says whether all of a queue's classes can be used and priced.
const QueueProvisioningReady = "ProvisioningReady"

// Order is what the hub remembers of a Cluster that it has made.
type Order struct {
	// Choice tells which of its queue's classes it was made from.
	Choice string `json:"choice"`
	// For is the job that it was made or last grown for.
	For types.UID `json:"for"`
	// Since is when nodes were last asked for. It is absent once they are all ready.
	Since *metav1.Time `json:"since,omitempty"`
}

// Machines states what Sealift cannot work out from a class's templates. Each part wins over what it could.
type Machines struct {
	Cloud        string             `json:"cloud,omitempty"`
	Region       string             `json:"region,omitempty"`
	ControlPlane Machine            `json:"controlPlane,omitzero"`
	Workers      map[string]Machine `json:"workers,omitempty"`
}

// Machine describes the machines of one part of a class.
type Machine struct {
	InstanceType string              `json:"instanceType,omitempty"`
	Capacity     corev1.ResourceList `json:"capacity,omitempty"`
	// Overhead is what the system and its DaemonSets take of that.
	Overhead corev1.ResourceList `json:"overhead,omitempty"`
	Labels   map[string]string   `json:"labels,omitempty"`
	Taints   []corev1.Taint      `json:"taints,omitempty"`
}
