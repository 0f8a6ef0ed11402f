// Package scheduler decides which gang runs next, on which nodes of which
// member, and at whose expense. It has no client, goroutine or clock, and is not
// safe for concurrent use. The same calls in the same order give the same decisions.
//
// The files, in the order that a decision meets them:
//
//	scheduler, check             the calls that feed it; what a queue may say
//	demand, rules, resources     a gang's needs, the nodes that it may use, and how amounts are counted
//	standing, line               its queue, class and place in line
//	queues, fairness             quotas, borrowing and fair shares
//	pass, choose                 whose turn it is; which member
//	admit                        what a member has against it, room aside
//	tailor, pins                 what a member's classes and volumes make of it
//	limitranges, resourcequotas  the same, for the rules of its namespace there
//	fit, headroom, traits        whether it fits there: node by node, in its quota, and beside other pods
//	topology                     the same, within one rack or the like
//	search                       the same, where a gang's pod shapes get in each other's way
//	contenders                   whose pods must be bound before its plan is safe
//	suspects                     the nodes that are used last
//	grow                         room that an autoscaler can add
//	earmarks, protect            room held for a gang that waits, and when
//	backfill                     who may use that room meanwhile
//	preempt, victims             where to make room, and whom to evict
//	move                         room for a gang that must leave its member
//	wants, draft                 who lacks room, and how they would fit on nodes that do not exist yet
//	services                     room for propagated workloads
//	members, nodes               the room
//	ledger, tenants              who has it
//	waits                        the steady reason that a waiting gang is given
//	explain, shortfall, words    why it waits, in full and on request
//	backlog, occupancy           the line and the ledger, for display
package scheduler
