---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: queues.sealift.dev
spec:
  group: sealift.dev
  names:
    kind: Queue
    listKind: QueueList
    plural: queues
    singular: queue
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.weight
      name: Weight
      type: integer
    - jsonPath: .status.running
      name: Running
      type: integer
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.used.nvidia\.com/gpu
      name: GPUs
      type: string
    - jsonPath: .status.borrowed.nvidia\.com/gpu
      name: Borrowed
      type: string
    - jsonPath: .spec.paused
      name: Paused
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Queue is a team's share of the whole fleet.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: What its jobs may use. No change to it stops a running job
              by itself.
            properties:
              backfill:
                description: |-
                  Lets its jobs with no max-runtime use room that is held for another gang.
                  They are preempted when that gang can start.
                type: boolean
              budget:
                description: What its jobs may use in a calendar month, in UTC. Once
                  either part is spent, none starts, and those that run go on.
                minProperties: 1
                properties:
                  gpuHours:
                    anyOf:
                    - type: integer
                    - type: string
                    description: GPUs times hours. A fraction goes in quotes.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  usd:
                    anyOf:
                    - type: integer
                    - type: string
                    description: US dollars at list prices. Work on nodes that have
                      no price does not count.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                type: object
              maxPriority:
                description: A job with a higher priority counts as having this one.
                format: int32
                type: integer
              memberSelector:
                description: The MemberClusters that its jobs may use. Absent means
                  all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              minRuntime:
                description: How long its jobs run before they can be preempted, so
                  that they reach a checkpoint.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 15m, and not negative
                  rule: duration(self) >= duration('0s')
              namespaceSelector:
                description: The hub namespaces whose jobs may use it. Absent means
                  all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              neverPreempts:
                description: Keeps its jobs from preempting others, for priority or
                  for its guarantee.
                type: boolean
              paused:
                description: While true, none of its jobs starts. Those that run go
                  on.
                type: boolean
              provisioning:
                description: Lets a gang that fits no member have a cluster made for
                  it.
                properties:
                  classes:
                    description: The classes to choose from. Of those that the workspace's
                      policies allow and that have not lately failed, a new cluster
                      takes the cheapest.
                    items:
                      description: ClassChoice is one way to make a cluster.
                      properties:
                        controlPlaneReplicas:
                          description: How many machines the control plane has. Absent
                            leaves that to its provider, and counts as 1.
                          format: int32
                          minimum: 1
                          type: integer
                        instanceTypeVariable:
                          description: A variable that sets the workers' instance
                            type. The hub then chooses among all those in the catalog.
                          type: string
                        labels:
                          additionalProperties:
                            type: string
                          description: Labels for its Clusters and their members,
                            such as those that add-ons select clusters by.
                          type: object
                        name:
                          description: Its name.
                          minLength: 1
                          type: string
                        namespace:
                          description: The ClusterClass's namespace. Its Clusters
                            are made there too.
                          minLength: 1
                          type: string
                        variables:
                          description: Values for the class's variables.
                          items:
                            description: Variable is a value for one of a class's
                              variables.
                            properties:
                              name:
                                description: The variable.
                                type: string
                              value:
                                description: Any JSON that its schema allows.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            - value
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        version:
                          description: The version of Kubernetes, such as v1.37.2.
                          pattern: ^v?[0-9]+\.[0-9]+\.[0-9]+([-+].+)?$
                          type: string
                      required:
                      - name
                      - namespace
                      - version
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                  idleTimeout:
                    description: How long a node stays without work before it goes.
                      Absent means 10m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 10m, and not negative
                      rule: duration(self) >= duration('0s')
                  readyTimeout:
                    description: How long new nodes may take to be ready, before another
                      choice is tried. Absent means 20m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 20m, and above zero
                      rule: duration(self) > duration('0s')
                  systemNamespaces:
                    description: Namespaces whose pods are no work, and keep no node.
                      kube-system is always one, and DaemonSets keep none either.
                    items:
                      type: string
                    type: array
                required:
                - classes
                type: object
              quotas:
                description: |-
                  A pod is charged to the first quota whose nodeSelector matches its node.
                  On a node that none matches, nothing is guaranteed and there is no limit.
                items:
                  description: Quota is a queue's share of one type of node.
                  properties:
                    guaranteed:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: What the queue can always win back. Use above it
                        is borrowed, and can be reclaimed.
                      type: object
                    limit:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: What it may use at most, borrowing included. A
                        resource that is absent has no limit.
                      type: object
                    nodeSelector:
                      additionalProperties:
                        type: string
                      description: The labels of the nodes. Absent matches every node.
                      type: object
                  type: object
                maxItems: 64
                type: array
              weight:
                default: 1
                description: Its share, against other queues', of what no guarantee
                  is using.
                format: int32
                minimum: 1
                type: integer
            type: object
          status:
            description: What they use, and what waits.
            properties:
              borrowed:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: The part of that which no guarantee covers.
                type: object
              conditions:
                description: 'ProvisioningReady: all its classes can be used and priced.
                  BudgetSpent: no job starts this month.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              pending:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: What the waiting ones ask for in all.
                type: object
              quotas:
                description: The use of each of spec.quotas, in the same order.
                items:
                  description: QuotaUsage is what some jobs hold.
                  properties:
                    borrowed:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: The part of that which no guarantee covers.
                      type: object
                    used:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: The requests of their pods, whether or not those
                        exist at the moment.
                      type: object
                  type: object
                type: array
              running:
                description: How many of its jobs hold room.
                format: int32
                type: integer
              used:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: The requests of their pods, whether or not those exist
                  at the moment.
                type: object
              waiting:
                description: How many are in line.
                format: int32
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 63 characters, because it is used
            as a label value
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
