package ui

import (
	"context"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	"sealift.dev/sealift/internal/failover"
	"sealift.dev/sealift/internal/provision"
)

type member struct {
	Name     string   `json:"name"`
	Region   string   `json:"region,omitempty"`
	Version  string   `json:"version,omitempty"`
	States   []string `json:"states"`
	Message  string   `json:"message,omitempty"`
	Nodes    int32    `json:"nodes"`
	Suspects []string `json:"suspects,omitempty"`
	StandIn  bool     `json:"standIn,omitempty"`
	OnDemand bool     `json:"onDemand,omitempty"`
}

func (f *feed) members(ctx context.Context) ([]member, error) {
	var list sealiftv1alpha1.MemberClusterList
	err := f.hub.List(ctx, &list)
	return each(list.Items, func(c *sealiftv1alpha1.MemberCluster) member {
		states, message := failover.Describe(c)
		return member{
			Name: c.Name, Region: c.Spec.Region, Version: c.Status.KubernetesVersion, States: states, Message: message, Nodes: c.Status.NodeSummary.TotalNum,
			Suspects: c.Status.SuspectNodes, StandIn: c.Spec.Provider == sealiftv1alpha1.LocalProvider, OnDemand: provision.Provisioned(c),
		}
	}), err
}
