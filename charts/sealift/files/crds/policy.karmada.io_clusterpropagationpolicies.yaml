---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterpropagationpolicies.policy.karmada.io
spec:
  group: policy.karmada.io
  names:
    categories:
    - karmada-io
    kind: ClusterPropagationPolicy
    listKind: ClusterPropagationPolicyList
    plural: clusterpropagationpolicies
    shortNames:
    - cpp
    singular: clusterpropagationpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.conflictResolution
      name: Conflict-Resolution
      type: string
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterPropagationPolicy is a PropagationPolicy for every namespace, and for
          cluster-scoped objects. It gets only the templates that no PropagationPolicy selects.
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
            description: Which objects go where.
            properties:
              activationPreference:
                description: 'Stored only: an edit of the policy takes effect at once.'
                enum:
                - Lazy
                type: string
              association:
                description: Has no effect. Use propagateDeps.
                type: boolean
              conflictResolution:
                default: Abort
                description: What to do when a member already has an object of a template's
                  name. Overwrite needs the MemberCluster's allowOverwrite.
                enum:
                - Abort
                - Overwrite
                type: string
              dependentOverrides:
                description: 'Stored only: Sealift has no override policies.'
                items:
                  type: string
                type: array
              failover:
                description: How a template moves off a member that fails it.
                properties:
                  application:
                    description: Moves the object when its copy stays unhealthy.
                    properties:
                      decisionConditions:
                        description: When to move it.
                        properties:
                          tolerationSeconds:
                            default: 300
                            description: How long a copy may stay unhealthy.
                            format: int32
                            type: integer
                        type: object
                      gracePeriodSeconds:
                        description: For Gracefully, the longest that the old copy
                          is kept. Absent means 600.
                        format: int32
                        type: integer
                      purgeMode:
                        default: Gracefully
                        description: When to delete the old copy.
                        enum:
                        - Directly
                        - Gracefully
                        - Never
                        - Immediately
                        - Graciously
                        type: string
                      statePreservation:
                        description: 'Stored only: nothing is carried from the old
                          copy''s status to the new copy.'
                        properties:
                          rules:
                            description: One rule for each value.
                            items:
                              description: StatePreservationRule carries one value
                                over.
                              properties:
                                aliasLabelName:
                                  description: The label that receives the value.
                                  type: string
                                jsonPath:
                                  description: Where the value is in the old copy's
                                    status.
                                  type: string
                              required:
                              - aliasLabelName
                              - jsonPath
                              type: object
                            type: array
                        required:
                        - rules
                        type: object
                    required:
                    - decisionConditions
                    type: object
                  cluster:
                    description: Tunes the move when a member gets a NoExecute taint.
                    properties:
                      purgeMode:
                        default: Gracefully
                        description: When to delete the old copy.
                        enum:
                        - Directly
                        - Gracefully
                        - Never
                        - Immediately
                        - Graciously
                        type: string
                      statePreservation:
                        description: 'Stored only: nothing is carried from the old
                          copy''s status to the new copy.'
                        properties:
                          rules:
                            description: One rule for each value.
                            items:
                              description: StatePreservationRule carries one value
                                over.
                              properties:
                                aliasLabelName:
                                  description: The label that receives the value.
                                  type: string
                                jsonPath:
                                  description: Where the value is in the old copy's
                                    status.
                                  type: string
                              required:
                              - aliasLabelName
                              - jsonPath
                              type: object
                            type: array
                        required:
                        - rules
                        type: object
                    type: object
                type: object
              placement:
                description: Which members, and how many replicas each. Absent means
                  a whole copy on every member.
                properties:
                  clusterAffinities:
                    description: Groups of members, tried in order until one can take
                      the object.
                    items:
                      description: ClusterAffinityTerm is one choice in an ordered
                        list of groups of members.
                      properties:
                        affinityName:
                          description: The term's name, unique in its list. The binding's
                            status records the one in use.
                          maxLength: 32
                          minLength: 1
                          type: string
                        clusterNames:
                          description: The member must be one of these.
                          items:
                            type: string
                          type: array
                        exclude:
                          description: The member must be none of these.
                          items:
                            type: string
                          type: array
                        fieldSelector:
                          description: A selector on the member's provider, region
                            and zone.
                          properties:
                            matchExpressions:
                              description: Requirements on the keys provider, region
                                and zone, with In or NotIn.
                              items:
                                description: |-
                                  A node selector requirement is a selector that contains values, a key, and an operator
                                  that relates the key and values.
                                properties:
                                  key:
                                    description: The label key that the selector applies
                                      to.
                                    type: string
                                  operator:
                                    description: |-
                                      Represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                    type: string
                                  values:
                                    description: |-
                                      An array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. If the operator is Gt or Lt, the values
                                      array must have a single element, which will be interpreted as an integer.
                                      This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                          type: object
                        labelSelector:
                          description: A selector on the member's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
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
                        overflowAffinities:
                          description: Further groups that take, in order, the replicas
                            that this one has no room for.
                          items:
                            description: OverflowClusterAffinity is a group of members
                              that takes what earlier groups cannot.
                            properties:
                              affinityName:
                                description: The group's name.
                                maxLength: 32
                                minLength: 1
                                type: string
                              clusterNames:
                                description: The member must be one of these.
                                items:
                                  type: string
                                type: array
                              exclude:
                                description: The member must be none of these.
                                items:
                                  type: string
                                type: array
                              fieldSelector:
                                description: A selector on the member's provider,
                                  region and zone.
                                properties:
                                  matchExpressions:
                                    description: Requirements on the keys provider,
                                      region and zone, with In or NotIn.
                                    items:
                                      description: |-
                                        A node selector requirement is a selector that contains values, a key, and an operator
                                        that relates the key and values.
                                      properties:
                                        key:
                                          description: The label key that the selector
                                            applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            Represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                          type: string
                                        values:
                                          description: |-
                                            An array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. If the operator is Gt or Lt, the values
                                            array must have a single element, which will be interpreted as an integer.
                                            This array is replaced during a strategic merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                type: object
                              labelSelector:
                                description: A selector on the member's labels.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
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
                            required:
                            - affinityName
                            type: object
                          type: array
                      required:
                      - affinityName
                      type: object
                    type: array
                  clusterAffinity:
                    description: The members that may be used. Absent means all. Not
                      with clusterAffinities.
                    properties:
                      clusterNames:
                        description: The member must be one of these.
                        items:
                          type: string
                        type: array
                      exclude:
                        description: The member must be none of these.
                        items:
                          type: string
                        type: array
                      fieldSelector:
                        description: A selector on the member's provider, region and
                          zone.
                        properties:
                          matchExpressions:
                            description: Requirements on the keys provider, region
                              and zone, with In or NotIn.
                            items:
                              description: |-
                                A node selector requirement is a selector that contains values, a key, and an operator
                                that relates the key and values.
                              properties:
                                key:
                                  description: The label key that the selector applies
                                    to.
                                  type: string
                                operator:
                                  description: |-
                                    Represents a key's relationship to a set of values.
                                    Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                  type: string
                                values:
                                  description: |-
                                    An array of string values. If the operator is In or NotIn,
                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                    the values array must be empty. If the operator is Gt or Lt, the values
                                    array must have a single element, which will be interpreted as an integer.
                                    This array is replaced during a strategic merge patch.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                        type: object
                      labelSelector:
                        description: A selector on the member's labels.
                        properties:
                          matchExpressions:
                            description: matchExpressions is a list of label selector
                              requirements. The requirements are ANDed.
                            items:
                              description: |-
                                A label selector requirement is a selector that contains values, a key, and an operator that
                                relates the key and values.
                              properties:
                                key:
                                  description: key is the label key that the selector
                                    applies to.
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
                    type: object
                  clusterTolerations:
                    description: The member taints that the object accepts.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  replicaScheduling:
                    description: How replicas are shared. Absent means that each member
                      gets all of them.
                    properties:
                      replicaDivisionPreference:
                        description: 'For Divided: Aggregated uses as few members
                          as will do; Weighted follows weightPreference.'
                        enum:
                        - Aggregated
                        - Weighted
                        type: string
                      replicaSchedulingType:
                        default: Divided
                        description: Duplicated gives each member the full count;
                          Divided shares it out.
                        enum:
                        - Duplicated
                        - Divided
                        type: string
                      weightPreference:
                        description: The members' weights. Absent means equal ones.
                        properties:
                          dynamicWeight:
                            description: Weighs members by how many more replicas
                              they can hold. It wins over staticWeightList.
                            enum:
                            - AvailableReplicas
                            type: string
                          staticWeightList:
                            description: Fixed weights. A member that several entries
                              select takes the highest.
                            items:
                              description: StaticClusterWeight is a fixed weight for
                                some members.
                              properties:
                                targetCluster:
                                  description: The members that get this weight.
                                  properties:
                                    clusterNames:
                                      description: The member must be one of these.
                                      items:
                                        type: string
                                      type: array
                                    exclude:
                                      description: The member must be none of these.
                                      items:
                                        type: string
                                      type: array
                                    fieldSelector:
                                      description: A selector on the member's provider,
                                        region and zone.
                                      properties:
                                        matchExpressions:
                                          description: Requirements on the keys provider,
                                            region and zone, with In or NotIn.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                      type: object
                                    labelSelector:
                                      description: A selector on the member's labels.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                  type: object
                                weight:
                                  description: The weight of each of them.
                                  format: int64
                                  minimum: 1
                                  type: integer
                              required:
                              - targetCluster
                              - weight
                              type: object
                            type: array
                        type: object
                    type: object
                  spreadConstraints:
                    description: Bounds on how many members, regions, zones or providers
                      are used.
                    items:
                      description: SpreadConstraint bounds the number of groups of
                        members that an object uses.
                      properties:
                        maxGroups:
                          description: The most groups to use; 0 is no bound.
                          type: integer
                        minGroups:
                          description: The fewest groups to use; 0 means 1.
                          type: integer
                        spreadByField:
                          description: The property that forms the groups. With neither
                            this nor spreadByLabel, each member is a group.
                          enum:
                          - cluster
                          - region
                          - zone
                          - provider
                          type: string
                        spreadByLabel:
                          description: 'Stored only: members are not grouped by a
                            label.'
                          type: string
                      type: object
                    type: array
                  workloadAffinity:
                    description: 'Stored only: workloads are not kept together or
                      apart.'
                    properties:
                      affinity:
                        description: Workloads of one group go to the same members.
                        properties:
                          groupByLabelKey:
                            description: Workloads with the same value of this label
                              are one group.
                            type: string
                        required:
                        - groupByLabelKey
                        type: object
                      antiAffinity:
                        description: Workloads of one group go to different members.
                        properties:
                          groupByLabelKey:
                            description: Workloads with the same value of this label
                              are one group.
                            type: string
                        required:
                        - groupByLabelKey
                        type: object
                    type: object
                type: object
              preemption:
                default: Never
                description: 'Stored only: a template keeps its policy for as long
                  as that selects it.'
                enum:
                - Always
                - Never
                type: string
              preserveResourcesOnDeletion:
                description: Leaves a copy on its member, without the hub's marks,
                  where it would otherwise be deleted.
                type: boolean
              priority:
                default: 0
                description: Of the policies that select an unclaimed template, the
                  highest gets it.
                format: int32
                type: integer
              propagateDeps:
                description: Sends along the ConfigMaps, Secrets, ServiceAccounts
                  and claims that a template's pods name.
                type: boolean
              resourceSelectors:
                description: An object is selected if any of these matches it.
                items:
                  description: ResourceSelector matches objects of one kind.
                  properties:
                    apiVersion:
                      description: The group and version, such as apps/v1.
                      type: string
                    kind:
                      description: The kind, such as Deployment.
                      type: string
                    labelSelector:
                      description: Only objects with these labels.
                      properties:
                        matchExpressions:
                          description: matchExpressions is a list of label selector
                            requirements. The requirements are ANDed.
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector
                                  applies to.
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
                    name:
                      description: Only the object of this name. It wins over labelSelector.
                      type: string
                    namespace:
                      description: Only objects in this namespace. In a PropagationPolicy
                        it is the policy's own.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                minItems: 1
                type: array
              schedulePriority:
                description: The templates' rank among those that wait for room.
                properties:
                  priorityClassName:
                    description: The name of a PriorityClass on the hub.
                    minLength: 1
                    type: string
                  priorityClassSource:
                    description: The kind of object that has the name.
                    enum:
                    - KubePriorityClass
                    type: string
                required:
                - priorityClassName
                - priorityClassSource
                type: object
              schedulerName:
                default: default-scheduler
                description: With any other name than default-scheduler, someone else
                  fills in the bindings' spec.clusters.
                type: string
              suspension:
                description: Pauses delivery.
                properties:
                  dispatching:
                    description: Pauses them on every member.
                    type: boolean
                  dispatchingOnClusters:
                    description: Pauses them on some members. Not with dispatching.
                    properties:
                      clusterNames:
                        description: The members' names.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
            required:
            - resourceSelectors
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
