// The shapes of what the server sends. This module has no code, and no page loads it.

/**
 * @typedef {{sort: 'forbidden' | 'missing' | 'refused' | 'away', message: string}} Problem
 * @typedef {{hub: string, user: string, namespace: string, everywhere: boolean, chosen: boolean, queues: string[]}} Session
 */

/**
 * The latest of one part. With a problem of the sort "away", its data is the last that was known.
 * @template T
 * @typedef {{data?: T, problem?: Problem}} Part
 */

/**
 * @typedef {{name: string, region?: string, version?: string, states: string[], message?: string, nodes: number,
 *   suspects?: string[], standIn?: boolean, onDemand?: boolean}} Member
 * @typedef {{queue?: string, job?: string, gpus?: number}} Holder
 * @typedef {{name: string, state?: 'NotReady' | 'Cordoned', gpus?: number, model?: string, holders?: Holder[]}} MappedNode
 * @typedef {{items: {member: string, nodes: MappedNode[]}[]}} NodeMaps
 *
 * @typedef {'Running' | 'Waiting' | 'Suspended' | 'Failed' | 'Succeeded'} JobState
 * @typedef {{namespace: string, name: string, created: string, state: JobState, phase?: string, message?: string,
 *   member?: string, queue?: string, user?: string, pods: number, gpus: number, retries?: number}} JobLine
 * @typedef {{namespace: string, queue?: string, state: JobState, jobs: number, gpus: number}} Tally
 * @typedef {{items: JobLine[], page: {matched: number, skipped: number, states: Partial<Record<JobState, number>>, tallies: Tally[]}}} Jobs
 * @typedef {'suspend' | 'resume' | 'delete'} Action
 * @typedef {{namespace: string, name: string, uid: string, suspend: boolean, deleting: boolean}} Subject What an action is done to.
 * @typedef {{change: boolean, delete: boolean}} Rights
 * @typedef {JobLine & Subject & {retryLimit: number, components: string[], owner?: string}} Job
 * @typedef {Subject & {created: string, user?: string, indexes: string, limit?: number, phase?: string, message?: string,
 *   total: number, running: number, succeeded: number, failed: number, failedIndexes?: string}} JobArray
 *
 * @typedef {{number: number, member: string, started: string, ended?: string, ending?: string, queue?: string, message?: string,
 *   fault?: {reason: string, pod?: string, node?: string, exitCode?: number}}} Attempt
 * @typedef {{name: string, fits?: number, pods: number, never?: boolean, reason: string}} Fit
 * @typedef {{cluster?: string, class: string, prices?: string, taken?: boolean, reason: string}} ClusterOption
 * @typedef {{name: string, node?: string, phase: string, reason?: string}} Pod
 * @typedef {{summary: string, needs?: string, queue?: string, priority?: number, place?: number, member?: string, standIn?: boolean,
 *   notes?: string[], troubles?: string[], members?: Fit[], clusters?: ClusterOption[], pods?: Pod[], attempts?: Attempt[]}} Gang
 *
 * @typedef {{fresh?: boolean, ended?: boolean, lines: string[] | null}} LogBatch
 * @typedef {{lines: string[], dropped: number, ended: boolean}} Log Its lines are the same array until it begins again.
 *
 * @typedef {{resource: string, where?: string, used: number, guaranteed: number, limit?: number}} Gauge
 * @typedef {{name: string, weight: number, paused?: boolean, provisions?: boolean, running: number, waiting: number, wantedGPUs: number,
 *   gauges: Gauge[], troubles?: string[], budgetGPUHours?: number, budgetUSD?: number}} Queue
 * @typedef {{gpuHours: number, cpuHours: number, pricedUSD: string}} Amount
 * @typedef {Amount & {name: string, unpriced?: boolean, periods?: Amount[]}} Usage
 * @typedef {{by: string, items: Usage[], since: string, stepHours: number}} UsageChart
 *
 * @typedef {{name: string, cloud?: string, region?: string, nodes?: Record<string, number>, monthlyUSD?: string, prices?: string, problems?: string[],
 *   workspace?: string, class?: string, created?: string, onDemand?: boolean, phase?: string, message?: string}} Cluster
 * @typedef {{cloud: string, name: string, allowed?: string, policies?: string[], used?: string}} Limit
 * @typedef {{metadata: {name: string}, stage?: string, limits: Limit[], clusters: Cluster[]}} Limits
 *
 * @typedef {{digest: string, summary: string, changes?: {address: string, action: string, details?: string[]}[]}} Proposal
 * @typedef {{namespace: string, name: string, created: string, plan: string, secret: string, status?: string, message?: string, detail?: string,
 *   revision?: string, availableRevision?: string, outputs?: Record<string, string>, outputNames?: string[], proposal?: Proposal,
 *   conditions?: {type: string, status: string}[]}} Resource
 */

/**
 * @typedef {object} Parts
 * @property {Part<string>} [pulse] When the hub last answered.
 * @property {Part<Member[]>} [members]
 * @property {Part<NodeMaps>} [nodes]
 * @property {Part<Jobs>} [jobs]
 * @property {Part<JobArray[]>} [arrays]
 * @property {Part<JobArray>} [array]
 * @property {Part<Jobs>} [indexes]
 * @property {Part<Rights>} [arrayRights]
 * @property {Part<Job>} [job]
 * @property {Part<Gang>} [gang]
 * @property {Part<Rights>} [rights]
 * @property {Part<Log>} [log]
 * @property {Part<Queue[]>} [queues]
 * @property {Part<{items: Usage[]}>} [month]
 * @property {Part<UsageChart>} [usage]
 * @property {Part<{items: Cluster[]}>} [clusters]
 * @property {Part<Limits>} [limits]
 * @property {Part<Resource[]>} [resources]
 * @property {Part<{lines: string[], dropped?: number, busy?: boolean}>} [resourceLog]
 */

/**
 * Where the address points. The namespace is empty for all, and the name is empty unless the page is about one thing.
 * @typedef {{section: string, namespace: string, name: string, query: URLSearchParams}} Route
 * @typedef {{route: Route, session: Session, parts: Parts}} View
 */

/**
 * @typedef {object} Page
 * @property {(keyof Parts)[]} parts What it shows.
 * @property {keyof Parts} [headline] The part that its title needs, which a hidden tab still asks for now and then.
 * @property {(route: Route) => Record<string, string>} [parameters] What the feed needs besides the namespace and the name.
 * @property {(view: View) => string} title
 * @property {(view: View) => import('./dom.js').Child} render
 */

export {};
