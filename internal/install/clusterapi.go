package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	clusterv1beta1 "sealift.dev/sealift/api/cluster/v1beta1"
	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/chart"
)

// ClusterAPI says whose engine makes clusters from their classes.
type ClusterAPI string

// The modes.
const (
	// Standalone is the hub's own engine, with the local provider.
	Standalone ClusterAPI = "standalone"
	// External is upstream Cluster API, wherever that is installed.
	External ClusterAPI = "external"
)

// Check refuses an unknown mode.
func (mode ClusterAPI) Check() error {
	if mode != Standalone && mode != External {
		return errors.New("must be standalone or external")
	}
	return nil
}

// ClusterDefinition is the CRD of Clusters, or nil if the hub has none.
func ClusterDefinition(ctx context.Context, hub client.Reader) (definition *apiextensionsv1.CustomResourceDefinition, err error) {
	definition = &apiextensionsv1.CustomResourceDefinition{}
	if err = hub.Get(ctx, client.ObjectKey{Name: "clusters." + clusterv1beta1.GroupName}, definition); err != nil {
		definition = nil
	}
	return definition, client.IgnoreNotFound(err)
}

// Ours reports whether Sealift installed a Cluster API CRD, and upstream's has not been applied over it.
func Ours(definition *apiextensionsv1.CustomResourceDefinition) bool {
	_, upstream := definition.Labels[clusterv1beta1.ProviderLabel]
	return definition.Labels[sealiftv1alpha1.EngineLabel] == "true" && !upstream && !apihelpers.HasServedCRDVersion(definition, "v1beta2")
}

// engineFor gives the rights and CRDs of the hub's own engine, unless upstream's CRDs are there.
func engineFor(ctx context.Context, hub client.Reader, mode ClusterAPI) (Release, error) {
	present, err := ClusterDefinition(ctx, hub)
	if err != nil || mode != Standalone || (present != nil && !Ours(present)) {
		return nil, err
	}
	manifests, err := files.ReadFile("manifests/engine.yaml")
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(files, "crds/*.yaml") // The pattern is sound.
	for _, name := range names {
		definition, err := engineDefinition(name)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		manifests = slices.Concat(manifests, []byte("\n---\n"), definition)
	}
	return chart.Decode("the engine's manifests", manifests)
}

// engineDefinition marks a CRD of Cluster API's as Sealift's, and has it serve the older version too.
func engineDefinition(file string) ([]byte, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	text, err := files.ReadFile(file)
	if err := errors.Join(err, yaml.Unmarshal(text, &definition)); err != nil {
		return nil, err
	}
	if definition.Spec.Group == clusterv1beta1.GroupName {
		// The older version has no field that the newer lacks, so one schema serves both.
		older := *definition.Spec.Versions[0].DeepCopy()
		older.Name, older.Storage = "v1alpha4", false
		definition.Labels, definition.Spec.Versions = map[string]string{sealiftv1alpha1.EngineLabel: "true"}, append(definition.Spec.Versions, older)
	}
	return json.Marshal(definition)
}
