package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/plans"
	"sealift.dev/sealift/internal/task"
)

// allSecrets has the latest hundred. The state may still hold one that has been replaced since.
func (r *run) allSecrets() (all []json.RawMessage) {
	for _, secret := range slices.Concat(r.Order.Secrets, ptr.Deref(r.Report.Attempt, task.Attempt{}).Secrets) {
		if !slices.ContainsFunc(all, func(known json.RawMessage) bool { return bytes.Equal(known, secret) }) {
			all = append(all, secret)
		}
	}
	return all[:min(len(all), max(len(r.Order.Secrets), 100))]
}

// credentials gives a workspace's own for a cloud if it has any, and otherwise those for all.
func (r *run) credentials(ctx context.Context, cloud, workspace string) (env []string, err error) {
	var list corev1.SecretList
	if err := r.hub.List(ctx, &list, client.InNamespace(sealiftv1alpha1.RunnerNamespace), client.HasLabels{sealiftv1alpha1.CloudLabel}); err != nil {
		return nil, fmt.Errorf("reading the credentials for %s: %w", cloud, err)
	}
	for _, wanted := range []string{workspace, ""} {
		for _, secret := range list.Items {
			if !strings.EqualFold(secret.Labels[sealiftv1alpha1.CloudLabel], cloud) || secret.Labels[sealiftv1alpha1.WorkspaceLabel] != wanted {
				continue
			}
			for name, value := range secret.Data {
				// A region, or a flag such as "true", is no secret, and hiding it would garble every message.
				if env = append(env, name+"="+string(value)); len(value) >= 8 && !strings.HasSuffix(name, "REGION") {
					r.secrets.Add(string(value))
					r.secrets.AddJSON(value)
				}
			}
		}
		if len(env) > 0 {
			break
		}
	}
	return env, nil
}

// sensitiveOutputs are those that the plan marks, whatever the module says.
func (r *run) sensitiveOutputs() (names []string) {
	for _, output := range r.Order.Plan.Outputs {
		if output.Sensitive {
			names = append(names, output.Name)
		}
	}
	return names
}

// hideOutputs adds the state's sensitive outputs to the secrets.
func (r *run) hideOutputs() {
	for name, output := range ptr.Deref(r.backend.state(), state{}).Outputs {
		if output.Sensitive || slices.Contains(r.sensitiveOutputs(), name) {
			r.secrets.AddJSON(output.Value)
		}
	}
}

// outputs counts as sensitive any that holds a secret, marked or not.
func (r *run) outputs() map[string]task.Output {
	r.hideOutputs()
	outputs := map[string]task.Output{}
	for name, output := range ptr.Deref(r.backend.state(), state{}).Outputs {
		text := plans.Text(output.Value)
		outputs[name] = task.Output{Value: output.Value, Sensitive: output.Sensitive || r.secrets.Redact(text) != text}
	}
	return outputs
}
