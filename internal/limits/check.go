package limits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
)

// Violation is one limit that is broken.
type Violation struct {
	Policies []string
	Message  string
	// key is the same for the same limit, and amount is the greater the worse it is broken.
	key    string
	amount int64
}

// Violations are some limits that are broken.
type Violations []Violation

func (all Violations) String() string {
	var messages []string
	for _, v := range all {
		messages = append(messages, v.Message)
	}
	return strings.Join(messages, "; ")
}

// Beyond leaves out those that were broken as badly before.
func (all Violations) Beyond(before Violations) Violations {
	return slices.DeleteFunc(slices.Clone(all), func(v Violation) bool {
		return slices.ContainsFunc(before, func(was Violation) bool { return was.key == v.key && was.amount >= v.amount })
	})
}

func (all *Violations) add(policies []string, key string, amount int64, fact, allowed string) {
	who := "policy " + policies[0] + " allows "
	if len(policies) > 1 {
		who = "policies " + strings.Join(policies, ", ") + " allow "
	}
	*all = append(*all, Violation{policies, fact + ", and " + who + allowed, key, amount})
}

// Check gives every limit that a cluster breaks, beside the workspace's others. A limit that cannot be checked is broken.
func (l Limits) Check(f Footprint, cost Estimate, others Usage) (broken Violations) {
	total, number := f.TotalNodes(), func(n int64) string { return strconv.FormatInt(n, 10) }
	unknown := func(policies []string, what, why, allowed string) {
		broken.add(policies, "unknown "+what, total, fmt.Sprintf("its %s cannot be told (%s)", what, why), allowed)
	}
	if allowed := "only " + strings.Join(l.Regions.Value, ", "); l.Regions.Defined() && f.Region == "" {
		unknown(l.Regions.Policies, "region", f.unknownRegion(), allowed)
	} else if l.Regions.Defined() && !slices.Contains(l.Regions.Value, f.Region) {
		broken.add(l.Regions.Policies, "region "+f.Region, total, "its region is "+f.Region, allowed)
	}
	if most := l.MaxClusters; most.Defined() && others.Clusters >= most.Value {
		broken.add(most.Policies, "maxClusters "+f.Workspace, others.Clusters, fmt.Sprintf("it makes %s for workspace %s", counted(others.Clusters+1, "cluster"), f.Workspace), number(most.Value))
	}
	if most := Money(l.CostPerMonth.Value) * Dollar; l.CostPerMonth.Defined() && cost.Unknown != "" {
		unknown(l.CostPerMonth.Policies, "cost", cost.Unknown, most.String()+" a month")
	} else if l.CostPerMonth.Defined() && cost.Monthly() > most {
		broken.add(l.CostPerMonth.Policies, "costPerMonth", int64(cost.Monthly()), "it costs an estimated "+cost.Monthly().String()+" a month", most.String())
	}
	if most := l.TotalNodes; most.Defined() && f.Unknown != "" {
		unknown(most.Policies, "size", f.Unknown, counted(most.Value, "node"))
	} else if most.Defined() && total > most.Value {
		broken.add(most.Policies, "totalNodes", total, "it has "+counted(total, "node"), number(most.Value))
	}
	if !l.InstanceTypes.Defined() {
		return broken
	}
	if why := cmp.Or(f.Unknown, f.unknownType()); why != "" {
		unknown(l.InstanceTypes.Policies, "instance type", why, "only some")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Nodes)) {
		switch most, listed := l.InstanceTypes.Value[name]; {
		case name == "":
		case !listed:
			broken.add(l.InstanceTypes.Policies, "type "+name, f.Nodes[name], "it has instance type "+name, "only "+brief(l.InstanceTypes.Value))
		case f.Nodes[name]+others.Nodes[name] > most:
			all := f.Nodes[name] + others.Nodes[name]
			broken.add(l.InstanceTypes.Policies, "maxNodes "+name, all, fmt.Sprintf("it makes %s of %s for workspace %s", counted(all, "node"), name, f.Workspace), number(most))
		case most != Uncapped && others.Uncounted != "":
			broken.add(l.InstanceTypes.Policies, "uncounted "+name, f.Nodes[name], "the nodes of cluster "+others.Uncounted+" cannot be told", counted(most, "node")+" of "+name)
		}
	}
	return broken
}

func brief(types map[string]int64) string {
	if len(types) > 8 {
		return counted(int64(len(types)), "other")
	}
	return strings.Join(slices.Sorted(maps.Keys(types)), ", ")
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Rules are all that limits and costs follow from.
type Rules struct {
	Policies []cloudv2beta1.ProvisioningPolicy
	Catalog  Catalog
}

// Judge gives the limits that a cluster breaks among all the others.
func (r Rules) Judge(f Footprint, all []Footprint) Violations {
	return Merge(r.Policies, f.Subject()).Check(f, r.Catalog.Cost(f), UsageOf(all, f.Subject(), f.Cluster))
}
