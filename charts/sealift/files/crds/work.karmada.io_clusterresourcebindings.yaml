---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterresourcebindings.work.karmada.io
spec:
  group: work.karmada.io
  names:
    categories:
    - karmada-io
    kind: ClusterResourceBinding
    listKind: ClusterResourceBindingList
    plural: clusterresourcebindings
    shortNames:
    - crb
    singular: clusterresourcebinding
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Scheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="FullyApplied")].status
      name: FullyApplied
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.clusters[*].name
      name: Member
      priority: 1
      type: string
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: ClusterResourceBinding is the ResourceBinding of a cluster-scoped
          object.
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
            description: The object, and the members that were chosen for it.
            properties:
              clusters:
                description: The members that the scheduler chose.
                items:
                  description: TargetCluster is a chosen member and its share.
                  properties:
                    components:
                      description: Its share of each pod set.
                      items:
                        description: TargetComponent is a member's share of one pod
                          set.
                        properties:
                          name:
                            description: The name of an entry in spec.components.
                            type: string
                          replicas:
                            description: How many of its pods the member runs.
                            format: int32
                            type: integer
                        required:
                        - name
                        - replicas
                        type: object
                      type: array
                    name:
                      description: The MemberCluster's name.
                      type: string
                    replicas:
                      description: How many pods it runs.
                      format: int32
                      type: integer
                  required:
                  - name
                  type: object
                type: array
              components:
                description: The pod sets of a gang. They are never divided among
                  members.
                items:
                  description: Component is one pod set of a gang.
                  properties:
                    name:
                      description: A name that is unique in the binding.
                      maxLength: 32
                      type: string
                    replicaRequirements:
                      description: What each of them needs.
                      properties:
                        nodeClaim:
                          description: Which nodes the pod may use.
                          properties:
                            hardNodeAffinity:
                              description: The pod's required node affinity.
                              properties:
                                nodeSelectorTerms:
                                  description: Required. A list of node selector terms.
                                    The terms are ORed.
                                  items:
                                    description: |-
                                      A null or empty node selector term matches no objects. The requirements of
                                      them are ANDed.
                                      The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                    properties:
                                      matchExpressions:
                                        description: A list of node selector requirements
                                          by node's labels.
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
                                        x-kubernetes-list-type: atomic
                                      matchFields:
                                        description: A list of node selector requirements
                                          by node's fields.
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
                                        x-kubernetes-list-type: atomic
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - nodeSelectorTerms
                              type: object
                              x-kubernetes-map-type: atomic
                            nodeSelector:
                              additionalProperties:
                                type: string
                              description: Labels that the node must have.
                              type: object
                            tolerations:
                              description: Node taints that the pod accepts.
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
                          type: object
                        priorityClassName:
                          description: The pod's priority class.
                          type: string
                        resourceRequest:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: The pod's effective request.
                          type: object
                      type: object
                    replicas:
                      description: How many of these pods run at once.
                      format: int32
                      type: integer
                  required:
                  - name
                  - replicas
                  type: object
                type: array
              conflictResolution:
                default: Abort
                description: What to do when a member already has an object of this
                  name.
                enum:
                - Abort
                - Overwrite
                type: string
              failover:
                description: How the object moves off a member that fails it.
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
              gracefulEvictionTasks:
                description: Members that the object is leaving, whose copies are
                  kept for now.
                items:
                  description: GracefulEvictionTask keeps an old copy on a member
                    while the object moves.
                  properties:
                    clustersBeforeFailover:
                      description: The members that the object had before the move.
                      items:
                        type: string
                      type: array
                    creationTimestamp:
                      description: When the grace period began.
                      format: date-time
                      type: string
                    fromCluster:
                      description: The member that the object is leaving.
                      type: string
                    gracePeriodSeconds:
                      description: The longest that the old copy is kept. Absent means
                        600.
                      format: int32
                      type: integer
                    message:
                      description: Why it is leaving, for people.
                      maxLength: 1024
                      type: string
                    preservedLabelState:
                      additionalProperties:
                        type: string
                      description: Labels for the new copy, taken from the old one's
                        status.
                      type: object
                    producer:
                      description: The controller that asked for the move.
                      type: string
                    purgeMode:
                      description: When the old copy is deleted.
                      enum:
                      - Directly
                      - Gracefully
                      - Never
                      - Immediately
                      - Graciously
                      type: string
                    reason:
                      description: Why it is leaving, as one CamelCase word.
                      maxLength: 32
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    replicas:
                      description: How many replicas that member had.
                      format: int32
                      type: integer
                    suppressDeletion:
                      description: True keeps the old copy for ever; false drops it
                        now.
                      type: boolean
                  required:
                  - fromCluster
                  - producer
                  - reason
                  type: object
                type: array
              placement:
                description: The rules that the scheduler chooses members by.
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
              preserveResourcesOnDeletion:
                description: Leaves the members' copies in place when the binding
                  goes.
                type: boolean
              propagateDeps:
                description: Whether the objects that its pods name travel with it.
                type: boolean
              replicaRequirements:
                description: What one replica needs, for an object with one pod shape.
                properties:
                  namespace:
                    description: The pod's namespace.
                    type: string
                  nodeClaim:
                    description: Which nodes the pod may use.
                    properties:
                      hardNodeAffinity:
                        description: The pod's required node affinity.
                        properties:
                          nodeSelectorTerms:
                            description: Required. A list of node selector terms.
                              The terms are ORed.
                            items:
                              description: |-
                                A null or empty node selector term matches no objects. The requirements of
                                them are ANDed.
                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements
                                    by node's labels.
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
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  description: A list of node selector requirements
                                    by node's fields.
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
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: Labels that the node must have.
                        type: object
                      tolerations:
                        description: Node taints that the pod accepts.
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
                    type: object
                  priorityClassName:
                    description: The pod's priority class.
                    type: string
                  resourceRequest:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: The pod's effective request.
                    type: object
                type: object
              replicas:
                description: How many pods the object runs in all.
                format: int32
                type: integer
              requiredBy:
                description: The bindings that depend on this object. It goes wherever
                  they go.
                items:
                  description: BindingSnapshot records where a dependent binding is
                    placed.
                  properties:
                    clusters:
                      description: Its members.
                      items:
                        description: TargetCluster is a chosen member and its share.
                        properties:
                          components:
                            description: Its share of each pod set.
                            items:
                              description: TargetComponent is a member's share of
                                one pod set.
                              properties:
                                name:
                                  description: The name of an entry in spec.components.
                                  type: string
                                replicas:
                                  description: How many of its pods the member runs.
                                  format: int32
                                  type: integer
                              required:
                              - name
                              - replicas
                              type: object
                            type: array
                          name:
                            description: The MemberCluster's name.
                            type: string
                          replicas:
                            description: How many pods it runs.
                            format: int32
                            type: integer
                        required:
                        - name
                        type: object
                      type: array
                    name:
                      description: The binding's name.
                      type: string
                    namespace:
                      description: The binding's namespace; empty for a cluster-scoped
                        one.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              rescheduleTriggeredAt:
                description: A time later than status.lastScheduledTime asks for a
                  fresh placement.
                format: date-time
                type: string
              resource:
                description: The object on the hub that this binding places.
                properties:
                  apiVersion:
                    description: Its group and version.
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace; empty for a cluster-scoped object.
                    type: string
                  resourceVersion:
                    description: The version of it that the binding was made from.
                    type: string
                  uid:
                    description: Its UID, which tells it from an earlier object of
                      the same name.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              schedulePriority:
                description: The binding's rank among those that wait.
                properties:
                  priority:
                    default: 0
                    description: Higher goes first.
                    format: int32
                    type: integer
                type: object
              schedulerName:
                description: The scheduler that places this binding. Empty means default-scheduler.
                type: string
              suspension:
                description: Pauses scheduling or delivery.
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
                  scheduling:
                    description: While true, the scheduler does not place the binding.
                    type: boolean
                type: object
              workloadAffinityGroups:
                description: Stored only, as placement.workloadAffinity is.
                properties:
                  affinityGroup:
                    description: The group that it shares members with.
                    type: string
                  antiAffinityGroup:
                    description: The group that it keeps away from.
                    type: string
                type: object
            required:
            - resource
            type: object
          status:
            description: What the scheduler and the members report.
            properties:
              aggregatedStatus:
                description: One report for each member, by name.
                items:
                  description: AggregatedStatusItem is one member's report.
                  properties:
                    applied:
                      description: Whether all objects were created there.
                      type: boolean
                    appliedMessage:
                      description: Why they were not.
                      type: string
                    clusterName:
                      description: The MemberCluster's name.
                      type: string
                    health:
                      description: Whether they work.
                      enum:
                      - Healthy
                      - Unhealthy
                      - Unknown
                      type: string
                    status:
                      description: 'What is seen on the member. For a gang: its attempt,
                        and the state of each manifest and its pods.'
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - clusterName
                  type: object
                type: array
              conditions:
                description: 'Scheduled: members were chosen. FullyApplied: each of
                  them has its objects.'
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
              lastScheduledTime:
                description: When the binding was last placed.
                format: date-time
                type: string
              schedulerObservedGeneration:
                description: The generation of the spec that the scheduler last placed.
                format: int64
                type: integer
              schedulerObservingAffinityName:
                description: The term of placement.clusterAffinities that is in use.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
