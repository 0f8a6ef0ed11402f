# Each webhook is called only for objects that are Sealift's business, so a hub that is down holds up nobody else.
{{- $karmada := include "sealift.besideKarmada" . }}
{{- $engine := include "sealift.engine" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{ include "sealift.global" "sealift-hub" }}
webhooks:
  - {{ include "sealift.webhook" (dict "root" $ "name" "appwrappers" "path" "/mutate-appwrapper") }}
    rules:
      - {apiGroups: [workload.codeflare.dev], apiVersions: ["*"], resources: [appwrappers], operations: [CREATE]}
      - {apiGroups: [sealift.dev], apiVersions: ["*"], resources: [jobarrays], operations: [CREATE]}
    # Those that the hub creates have the user of their array or Job.
    matchConditions:
      - name: not-the-hub
        expression: {{ include "sealift.notTheHub" . }}
      - name: ours
        expression: request.kind.kind == "JobArray" || {{ include "sealift.ourWrapper" . }}
  {{- if include "sealift.besideAppWrapper" . }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "claim" "path" "/claim-appwrapper") }}
    rules:
      - {apiGroups: [workload.codeflare.dev], apiVersions: ["*"], resources: [appwrappers], operations: [CREATE]}
    namespaceSelector:
      matchLabels: {sealift.dev/enabled: "true"}
    matchConditions:
      - name: unclaimed
        expression: "!has(object.spec.managedBy)"
  {{- end }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "plain" "path" "/mutate-plain") }}
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}
      - {apiGroups: [jobset.x-k8s.io], apiVersions: [v1alpha2], resources: [jobsets], operations: [CREATE]}
    objectSelector:
      matchExpressions: [{key: sealift.dev/queue, operator: Exists}]
    matchConditions:
      - name: ours
        expression: object.spec.?managedBy.orValue("sealift.dev/hub") == "sealift.dev/hub"
  {{- if not $karmada }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "policies" "path" "/mutate-policy") }}
    rules:
      - {apiGroups: [policy.karmada.io], apiVersions: ["*"], resources: [propagationpolicies, clusterpropagationpolicies], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec || object.metadata.?labels != oldObject.metadata.?labels
  {{- end }}
  {{- if $engine }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "clusters" "path" "/mutate-cluster") }}
    rules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [clusters], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: '!object.?spec.?topology.?version.orValue("v").startsWith("v")'
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{ include "sealift.global" "sealift-hub" }}
webhooks:
  - {{ include "sealift.webhook" (dict "root" $ "name" "appwrappers" "path" "/validate-appwrapper") }}
    rules:
      - {apiGroups: [workload.codeflare.dev], apiVersions: ["*"], resources: [appwrappers], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: ours
        expression: {{ include "sealift.ourWrapper" . }}
      - name: something-to-check
        expression: {{ include "sealift.jobChanged" . }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "arrays" "path" "/validate-array") }}
    rules:
      - {apiGroups: [sealift.dev], apiVersions: ["*"], resources: [jobarrays], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: {{ include "sealift.jobChanged" . }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "plain" "path" "/validate-plain") }}
    rules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE, UPDATE]}
      - {apiGroups: [jobset.x-k8s.io], apiVersions: [v1alpha2], resources: [jobsets], operations: [CREATE, UPDATE]}
    objectSelector:
      matchExpressions: [{key: sealift.dev/queue, operator: Exists}]
    matchConditions:
      - name: ours
        expression: object.spec.?managedBy.orValue("") == "sealift.dev/hub" || (oldObject != null && !has(object.spec.managedBy) && !("sealift.dev/queue" in oldObject.metadata.?labels.orValue({})))
      - name: something-to-check
        expression: {{ include "sealift.jobChanged" . }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "queues" "path" "/validate-queue") }}
    rules:
      - {apiGroups: [sealift.dev], apiVersions: ["*"], resources: [queues], operations: [CREATE, UPDATE]}
    # The hub creates the default queue before it serves this webhook.
    matchConditions:
      - name: not-the-hub
        expression: {{ include "sealift.notTheHub" . }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "catalogs" "path" "/validate-catalog") }}
    rules:
      - {apiGroups: [sealift.dev], apiVersions: ["*"], resources: [instancecatalogs], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec
  {{- if not $karmada }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "policies" "path" "/validate-policy") }}
    rules:
      - {apiGroups: [policy.karmada.io], apiVersions: ["*"], resources: [propagationpolicies, clusterpropagationpolicies], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec
  - {{ include "sealift.webhook" (dict "root" $ "name" "bindings" "path" "/validate-binding") }}
    rules:
      - {apiGroups: [work.karmada.io], apiVersions: ["*"], resources: [resourcebindings, clusterresourcebindings], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: not-the-hub
        expression: {{ include "sealift.notTheHub" . }}
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec
  {{- end }}
  {{- /* Every Cluster is held to its workspace's limits. While the hub is down, upstream's pass, unless they carry a label of ours or their namespace has opted in. */}}
  {{- $marked := `[object, oldObject].exists(o, o != null && o.metadata.?labels.orValue({}).exists(key, key.startsWith("sealift.dev/")))` }}
  {{- $hooks := list (dict "name" "clusters" "failurePolicy" "Fail") }}
  {{- if not $engine }}
  {{- $hooks = list (dict "name" "clusters" "failurePolicy" "Fail" "enabled" "In") (dict "name" "marked-clusters" "failurePolicy" "Fail" "enabled" "NotIn" "when" $marked) (dict "name" "other-clusters" "failurePolicy" "Ignore" "enabled" "NotIn" "when" (print "!" $marked)) }}
  {{- end }}
  {{- range $hooks }}
  - {{ include "sealift.webhook" (dict "root" $ "name" .name "path" "/validate-cluster" "sideEffects" "NoneOnDryRun" "failurePolicy" .failurePolicy) }}
    {{- with .enabled }}
    namespaceSelector:
      matchExpressions: [{key: sealift.dev/enabled, operator: {{ . }}, values: ["true"]}]
    {{- end }}
    rules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [clusters], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: oldObject == null || object.?spec.?topology != oldObject.?spec.?topology || object.metadata.?labels != oldObject.metadata.?labels
      {{- with .when }}
      - name: whose
        expression: {{ quote . }}
      {{- end }}
  {{- end }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "classes" "path" "/validate-class") }}
    rules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [clusterclasses], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: something-to-check
        expression: oldObject == null || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations
      {{- if not $engine }}
      - name: ours
        expression: '"sealift.dev/machines" in object.metadata.?annotations.orValue({})'
      {{- end }}
  {{- if not (include "sealift.foreign" "cloudresourceplans.cloudresources.appvia.io") }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "plans" "path" "/validate-plan") }}
    rules:
      - {apiGroups: [cloudresources.appvia.io], apiVersions: ["*"], resources: [cloudresourceplans], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: not-the-hub
        expression: {{ include "sealift.notTheHub" . }}
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec
  {{- end }}
  - {{ include "sealift.webhook" (dict "root" $ "name" "resources" "path" "/validate-resource") }}
    rules:
      - {apiGroups: [sealift.dev], apiVersions: ["*"], resources: [cloudresources], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: not-the-hub
        expression: {{ include "sealift.notTheHub" . }}
      - name: something-to-check
        expression: oldObject == null || object.spec != oldObject.spec
