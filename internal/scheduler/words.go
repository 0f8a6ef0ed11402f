package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	sealiftv1alpha1 "sealift.dev/sealift/api/sealift/v1alpha1"
	workv1alpha2 "sealift.dev/sealift/api/work/v1alpha2"
	"sealift.dev/sealift/internal/workload"
)

// Wait is why a gang waits, as a binding's Scheduled condition says it. It
// holds no figure that changes as pods come and go, so a backlog costs no writes.
type Wait struct {
	Reason  string
	Message string
}

// maxReasonsInMessage bounds a condition's length on a large fleet.
const maxReasonsInMessage = 3

func (e Explanation) wait(never bool, members int) Wait {
	needs := "needs " + DescribeDemand(e.Sets)
	switch {
	case e.Hindrance.Sort != notHindered:
		return Wait{workv1alpha2.BindingReasonQuotaExceeded, needs + "; " + e.Hindrance.String()}
	case e.Missing != "":
		return Wait{workv1alpha2.BindingReasonNoClusterFit, needs + "; " + e.Missing}
	case !never:
		return Wait{workv1alpha2.BindingReasonUnschedulable, needs + "; it waits for room in queue " + e.Queue}
	case e.Provisions:
		return Wait{workv1alpha2.BindingReasonNoClusterFit, needs + "; it fits no member, and waits for queue " + e.Queue + ` to get nodes for it ("sealift why" says how that stands)`}
	case members == 0:
		return Wait{workv1alpha2.BindingReasonNoClusterFit, needs + "; the fleet has no members"}
	}
	var reasons []string
	for _, v := range e.Verdicts {
		v.Holding = false
		reasons = append(reasons, v.Member+": "+v.Reason(nil))
	}
	if more := members - len(reasons); more > 0 {
		reasons = append(reasons, fmt.Sprintf("and %d more", more))
	}
	return Wait{workv1alpha2.BindingReasonNoClusterFit, needs + "; it fits no member, even an idle one (" + strings.Join(reasons, "; ") + ")"}
}

// String puts a hindrance into words.
func (h Hindrance) String() string {
	return map[HindranceSort]string{
		HindranceNoQueue:         "there is no Queue " + h.Name,
		HindranceNamespace:       "queue " + h.Name + " does not take jobs from its namespace",
		HindrancePaused:          "queue " + h.Name + " is paused",
		HindranceBudget:          "queue " + h.Name,
		HindranceNoPriorityClass: "the hub has no PriorityClass " + h.Name,
	}[h.Sort]
}

// Never says that no member could take the gang, even if idle.
func (e Explanation) Never() bool {
	return e.Queue != "" && !slices.ContainsFunc(e.Verdicts, func(v Verdict) bool { return !v.Never })
}

// Summary sums the explanation up in a sentence or two about the named job.
func (e Explanation) Summary(job string) string {
	needs := job + " needs " + DescribeDemand(e.Sets) + ". "
	place := ordinal(e.Place) + " in queue " + e.Queue
	switch {
	case e.Hindrance.Sort != notHindered:
		return needs + "It waits: " + e.Hindrance.String() + "."
	case e.Missing != "":
		return needs + "It waits: " + e.Missing + "."
	case len(e.Verdicts) == 0:
		return needs + "The fleet has no members."
	case e.Never() && e.Provisions:
		return needs + "It fits no member."
	case e.Never():
		return needs + "It can never fit on the members as they are."
	case e.Victims > 0:
		return needs + fmt.Sprintf("It would preempt %s, and start on %s.", count(e.Victims, "job"), e.Member)
	case e.Member != "":
		return needs + "It would start on " + e.Member + "."
	case e.Leaving > 0:
		return needs + fmt.Sprintf("It waits for %s to stop, and is %s.", count(e.Leaving, "preempted job"), place)
	}
	return needs + "It waits for room, and is " + place + "."
}

// evictionMessage names the job only within its own namespace, since whoever may read the victim will see it.
func evictionMessage(w *waiter, v victim) string {
	who := "a job of queue " + w.class.queue.name
	if w.Namespace == v.namespace {
		who = "job " + w.Name + " of queue " + w.class.queue.name
	}
	return "preempted by " + who + map[Grounds]string{
		GroundsGuest:    ", whose held room it was using",
		GroundsReclaim:  ", which is taking back its guarantee",
		GroundsPriority: fmt.Sprintf(", which has priority %d to its %d", w.class.priority, v.grant.Priority),
	}[v.grounds]
}

// DescribeDemand gives pod sets as, for example, "4 pods x 8 nvidia.com/gpu".
func DescribeDemand(sets []workv1alpha2.Component) string {
	var parts []string
	for _, set := range sets {
		if set.Replicas == 0 {
			continue
		}
		part := count(int(set.Replicas), "pod")
		if set.ReplicaRequirements != nil {
			part += describeRequest(set.ReplicaRequirements.ResourceRequest)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " and ")
}

func describeRequest(request corev1.ResourceList) string {
	var devices, others []string
	for _, name := range slices.Sorted(maps.Keys(request)) {
		quantity := request[name]
		switch part := quantity.String() + " " + string(name); {
		case quantity.IsZero():
		case workload.IsExtendedResource(name):
			devices = append(devices, part)
		default:
			others = append(others, part)
		}
	}
	switch parts := slices.Concat(devices, others); len(parts) {
	case 0:
		return ""
	case 1:
		return " x " + parts[0]
	default:
		return " x (" + strings.Join(parts, ", ") + ")"
	}
}

// Reason puts a verdict into words. It names another job only if mayName, which may be nil, allows that.
func (v Verdict) Reason(mayName func(*Gang) bool) string {
	if v.Holding {
		return v.reason(mayName) + "; room is held for it here as it frees"
	}
	return v.reason(mayName)
}

func (v Verdict) reason(mayName func(*Gang) bool) string {
	switch v.Obstacle {
	case ObstacleNotListed:
		return "is not in the job's " + sealiftv1alpha1.MembersAnnotation
	case ObstacleNotSelected:
		return "is not among the members of queue " + v.Detail
	case ObstacleWorkspace:
		return "serves only workspace " + v.Detail
	case ObstacleQuota:
		return v.Shortfall.ofQuota(v.Detail, v.Never)
	case ObstacleHeld:
		holder := "another job"
		if mayName != nil && mayName(v.HeldFor) {
			holder = v.HeldFor.Namespace + "/" + v.HeldFor.Name
		}
		if v.Behind {
			holder += ", which is ahead in line"
		}
		return "its room is held for " + holder
	case ObstacleGrowth:
		return "has room once its autoscaler has added nodes"
	case ObstacleNone:
		return "has room"
	case ObstacleUnavailable, ObstaclePolicy, ObstacleResourceQuota:
		return v.Detail
	case ObstacleKindNotServed:
		return "does not serve " + v.Detail
	case ObstacleKindNotAllowed:
		return fmt.Sprintf("does not let the hub manage %s; its administrator can allow that in a ClusterRole labelled %s=true", v.Detail, sealiftv1alpha1.AggregateToHubLabel)
	case ObstacleNamespace:
		return fmt.Sprintf("has a namespace %s that the hub did not create; list it in the MemberCluster's spec.adoptedNamespaces", v.Detail)
	case ObstacleBarred:
		return "lately gave this gang up, and will be tried again: " + v.Detail
	case ObstacleSettling:
		return "has room once the pods that were just sent there are bound"
	case ObstacleRoom:
	}
	var parts []string
	switch s := v.Shortfall; {
	case s.Nodes == 0 && len(s.Excluded) == 0:
		return "has no nodes"
	case s.Nodes == 0:
	case v.Never:
		parts = append(parts, s.whenIdle())
	default:
		parts = append(parts, s.now())
	}
	switch topology := v.Shortfall.Topology; {
	case len(parts) == 0 || topology == "":
	case topology == nodeName:
		parts[0] = "its pods share one node's devices, and on the best node " + parts[0]
	default:
		parts[0] = "in the best " + topology + ", " + parts[0]
	}
	return strings.Join(append(parts, v.Shortfall.exclusions()...), "; ")
}

func (s Shortfall) ofQuota(queue string, never bool) string {
	var where string
	if len(s.Selector) > 0 {
		where = " on " + labels.Set(s.Selector).String()
	}
	if never {
		return fmt.Sprintf("queue %s has a limit of %s%s, and the gang needs %s there", queue, amount(s.Total, s.Resource), where, figure(s.Needed))
	}
	short := s.Needed.DeepCopy()
	short.Sub(s.Free)
	return fmt.Sprintf("queue %s is %s short of its limit of %s%s", queue, amount(short, s.Resource), figure(s.Total), where)
}

func (s Shortfall) now() string {
	free := amount(s.Free, s.Resource) + " " + verb(s.Free.Cmp(resource.MustParse("1")) == 0, "is", "are") + " free"
	switch {
	case s.Free.Cmp(s.Needed) < 0:
		short := s.Needed.DeepCopy()
		short.Sub(s.Free)
		return fmt.Sprintf("%s of %s are free, %s short of the %s needed", figure(s.Free), amount(s.Total, s.Resource), figure(short), figure(s.Needed))
	case s.Holds >= int64(s.Pods) && s.Apart:
		return s.tooClose()
	case s.Holds >= int64(s.Pods):
		return "each resource is free somewhere, but too few nodes have all of them at once"
	case s.Enough == 0:
		return fmt.Sprintf("%s, but no node has %s; the most on one is %s", free, figure(s.Each), figure(s.Largest))
	}
	return fmt.Sprintf("%s, but only %s %s %s%s", free, count(s.Enough, "node"), verb(s.Enough == 1, "has", "have"), figure(s.Each), s.roomFor())
}

func (s Shortfall) whenIdle() string {
	switch {
	case s.Largest.IsZero():
		return "no node that it may use has " + unit(s.Resource, false)
	case s.Enough == 0:
		return fmt.Sprintf("no node has %s; the largest has %s", amount(s.Each, s.Resource), figure(s.Largest))
	case s.Holds >= int64(s.Pods) && s.Apart:
		return s.tooClose()
	case s.Holds >= int64(s.Pods):
		return "too few nodes have all the resources of a pod at once"
	}
	return fmt.Sprintf("only %s %s %s%s", count(s.Enough, "node"), verb(s.Enough == 1, "has", "have"), amount(s.Each, s.Resource), s.roomFor())
}

func (s Shortfall) tooClose() string {
	return fmt.Sprintf("host ports or anti-affinity keep its %s apart, and %s too few for that", count(int(s.Pods), "pod"), count(s.Enough, "node")+verb(s.Enough == 1, " is", " are"))
}

func (s Shortfall) roomFor() string {
	if s.Holds == int64(s.Enough) {
		return ""
	}
	return ", with room for " + count(int(s.Holds), "pod")
}

func (s Shortfall) exclusions() []string {
	var parts []string
	for exclusion, nodes := range s.Excluded {
		one, subject := nodes == 1, count(nodes, "node")+" "
		switch exclusion.Cause {
		case CauseSelector:
			parts = append(parts, subject+verb(one, "does", "do")+" not match its node selector or affinity")
		case CauseTaint:
			parts = append(parts, subject+verb(one, "has", "have")+" the taint "+exclusion.Taint)
		case CauseNotReady:
			parts = append(parts, subject+verb(one, "is", "are")+" not ready")
		case CauseCordoned:
			parts = append(parts, subject+verb(one, "is", "are")+" cordoned")
		case CauseTopology:
			parts = append(parts, subject+verb(one, "lacks", "lack")+" the label "+s.Topology)
		case CauseNeighbour:
			parts = append(parts, subject+verb(one, "is", "are")+" ruled out by a host port or by anti-affinity")
		case CauseGrowing:
			parts = append(parts, subject+verb(one, "is", "are")+" in a pool that is growing for another job")
		case causeNone:
		}
	}
	slices.Sort(parts)
	return parts
}

func amount(quantity resource.Quantity, name corev1.ResourceName) string {
	if quantity.Format == resource.BinarySI {
		return figure(quantity) + " of " + string(name)
	}
	return figure(quantity) + " " + unit(name, quantity.Cmp(resource.MustParse("1")) == 0)
}

// figure writes fractions as decimals and odd byte counts in Gi, where a Quantity's own form is hard to read.
func figure(quantity resource.Quantity) string {
	const gi = 1 << 30
	value := quantity.AsApproximateFloat64()
	if quantity.Format != resource.BinarySI {
		return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", value), "0"), ".")
	}
	if value > gi && quantity.Value()%gi != 0 {
		return fmt.Sprintf("%.2fGi", value/gi)
	}
	return quantity.String()
}

func unit(name corev1.ResourceName, one bool) string {
	switch name {
	case workload.GPU:
		return verb(one, "GPU", "GPUs")
	case corev1.ResourceCPU:
		return verb(one, "CPU", "CPUs")
	case corev1.ResourcePods:
		return verb(one, "pod slot", "pod slots")
	default:
		return string(name)
	}
}

func count(n int, noun string) string { return fmt.Sprintf("%d %s", n, verb(n == 1, noun, noun+"s")) }

func verb(one bool, singular, plural string) string {
	if one {
		return singular
	}
	return plural
}

func ordinal(n int) string {
	suffix := "th"
	if n%10 >= 1 && n%10 <= 3 && n%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[n%10-1]
	}
	return fmt.Sprintf("%d%s", n, suffix)
}
