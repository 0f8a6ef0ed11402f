package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/chart"
)

// valuesName is the ConfigMap with the values that "sealift install" has been given.
const valuesName, valuesKey = "install-values", "values.json"

func valuesRecord() *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: sealiftv1alpha1.SystemNamespace, Name: valuesName},
	}
}

// StoredValues are those of the last install; none if there was none.
func StoredValues(ctx context.Context, cluster client.Reader) (chart.Values, error) {
	record := valuesRecord()
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(record), record); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the last install's values: %w", err)
	}
	return chart.Values{}.Merge("ConfigMap "+valuesName, []byte(record.Data[valuesKey]))
}

func storeValues(ctx context.Context, cluster client.Client, values chart.Values) error {
	record := valuesRecord()
	text, err := json.Marshal(values)
	record.Data = map[string]string{valuesKey: string(text)}
	manifest, recordErr := json.Marshal(record)
	if err := errors.Join(err, recordErr); err != nil {
		return err
	}
	return Apply(ctx, cluster, manifest)
}
