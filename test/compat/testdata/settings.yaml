# What a saved fleet holds beside its jobs and examples/service.yaml.
apiVersion: sealift.dev/v1alpha1
kind: Queue
metadata: {name: research}
spec:
  weight: 2
  quotas:
    - guaranteed: {nvidia.com/gpu: 8}
      limit: {nvidia.com/gpu: 32}
---
apiVersion: sealift.dev/v1alpha1
kind: Queue
metadata: {name: archive}
spec: {}
---
apiVersion: cloudresources.appvia.io/v2beta1
kind: CloudResourcePlan
metadata: {name: note}
spec:
  description: A note that lives in Terraform's state
  cloud: local
  allocation: {type: all}
  template: {source: "git::file://${REPO}", revision: v1.0.0}
  inputDefinitions:
    - {name: text, type: string, required: true}
  outputs: [{name: id}, {name: text}]
