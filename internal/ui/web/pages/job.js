// One job: why it waits, its attempts, its pods and its log.

import { h, valueOf } from '../dom.js';
import { age, count, moment, number } from '../format.js';
import { refine, to } from '../route.js';
import { actions } from '../widgets/actions.js';
import { badge, bar, facts, panel, queueName, stateWord, subheading, toneOf } from '../widgets/bits.js';
import { logView } from '../widgets/log.js';
import { empty, when } from '../widgets/states.js';
import { table } from '../widgets/table.js';
import { attemptsPanel } from './attempts.js';

/** @import {Fit, Gang, Job, Page, Pod, View} from '../types.js' */

/** The name of the array that a job is an index of. @param {Job} job */
const arrayOf = (job) => /^JobArray\/(.+)/.exec(job.owner ?? '')?.[1];

/** @param {Job} job @param {View} view */
function buttons(job, { parts }) {
  const ended = job.state === 'Succeeded' || job.state === 'Failed';
  const owner = /^Job(Set)?\//.test(job.owner ?? '') ? ` This is done to its ${job.owner}.` : '';
  const index = arrayOf(job) && !ended ? ` Array ${arrayOf(job)} counts it as failed.` : '';
  return actions(job, {
    kind: 'jobs', stopped: job.suspend, ended, rights: parts.rights?.data,
    warnings: {
      suspend: job.state === 'Running' && `Its pods stop, and its room goes to others. Once resumed, it starts a new attempt.${owner}`,
      delete: `Its pods, its logs and all that it made on members go with it. This cannot be undone.${owner}${index}`,
    },
  });
}

/** @param {Job} job @param {Gang | undefined} gang */
const summary = (job, gang) =>
  h('section.panel.summary', { key: 'summary', class: toneOf(stateWord(job)) },
    h('p.lead', { 'aria-live': 'polite' }, gang?.summary ?? job.message),
    gang?.troubles?.map((trouble) => h('p.bad', null, trouble)),
    gang?.notes?.map((note) => h('p.muted', null, `Note: ${note}.`)),
    facts([
      ['Needs', gang?.needs ?? `${count(job.pods, 'pod')}, ${count(job.gpus, 'GPU')}`],
      ['Queue', queueName(gang?.queue ?? gang?.attempts?.at(-1)?.queue)],
      ['Place in line', gang?.place && number(gang.place)],
      ['Priority', gang?.priority && String(gang.priority)],
      ['Member', !gang?.place && gang?.member],
      ['Retries', `${job.retries ?? 0} of ${job.retryLimit}`],
      ['User', job.user],
      ['Submitted', h('span', { title: moment(job.created) }, `${age(job.created)} ago`)],
      ['Components', job.components.join(', ')],
      ['Part of', arrayOf(job) ? h('a', { href: to(`/arrays/${job.namespace}/${arrayOf(job)}`) }, job.owner) : job.owner],
    ]));

/** @param {Gang} gang */
function whyPanel({ members = [], clusters = [] }) {
  const fits = (/** @type {Fit} */ fit) =>
    fit.fits !== undefined && h('div.fit', null, bar([[fit.fits, `var(--${fit.fits < fit.pods ? 'amber' : 'good'})`]], fit.pods), `${number(fit.fits)} of ${number(fit.pods)}`);
  /** @type {Fit[]} */
  const rows = [...members, ...clusters.map((c) => ({ name: c.cluster ? `(more on ${c.cluster})` : '(new)', pods: 0, reason: c.reason }))];
  const prices = [...new Set(clusters.flatMap((c) => c.prices ?? []))];
  return rows.length > 0 && panel('Why it waits', null,
    table(rows, (fit) => fit.name, [
      { head: 'Member', cell: (fit) => fit.name, class: 'nowrap strong' },
      { head: 'Pods that fit', cell: fits, class: 'nowrap' },
      { head: 'Reason', cell: (fit) => [fit.reason, fit.never && h('span.chip', { title: 'It would not fit even if the member were idle' }, 'never fits')], class: 'prose' },
    ]),
    prices.length > 0 && h('p.footnote', null, `Costs are estimates, from these prices: ${prices.join('; ')}.`));
}

const mostPods = 100;

/** Those in trouble come first. @param {Pod[]} pods */
function podsPanel(pods) {
  const rank = (/** @type {Pod} */ pod) => ({ Succeeded: 0, Running: 1, Pending: 2 })[pod.phase] ?? 3;
  const phases = [...Map.groupBy(pods, (pod) => pod.phase)].map(([phase, some]) => `${number(some.length)} ${phase.toLowerCase()}`);
  return pods.length > 0 && panel('Pods', h('span.muted', null, phases.join(', ')),
    h('div.short', null, table(pods.toSorted((a, b) => rank(b) - rank(a)).slice(0, mostPods), (pod) => pod.name, [
      { head: 'Pod', cell: (pod) => pod.name, class: 'nowrap' },
      { head: 'Phase', cell: (pod) => badge(pod.phase) },
      { head: 'Node', cell: (pod) => pod.node, class: 'nowrap' },
      { head: 'Reason', cell: (pod) => pod.reason, class: 'prose' },
    ])),
    pods.length > mostPods && h('p.footnote', null, `These are ${mostPods} of ${number(pods.length)}, with those in trouble first.`));
}

/** @param {Job} job @param {View} view */
function logPanel(job, { parts, route: { query } }) {
  const gang = parts.gang?.data;
  if (gang && !gang.attempts) return panel('Log', null, empty('It has not started, so it has no log yet.'));
  const picks = (/** @type {string} */ name) => ({ value: query.get(name) ?? '', onchange: (/** @type {Event} */ event) => refine({ [name]: valueOf(event) }) });
  return panel('Log', [
    h('label.push', null, 'Attempt', h('select', picks('attempt'), h('option', { value: '' }, 'latest'), gang?.attempts?.map((a) => h('option', { value: String(a.number) }, a.number)))),
    job.pods > 1 && h('label', null, 'Rank', h('input.rank', { ...picks('rank'), type: 'number', min: 0, placeholder: 'all' })),
  ],
  when(parts.log, 'the log', 'view', (log) => logView({ ...log, file: `${job.name}.log` })),
  h('p.footnote', null, 'It goes back 1,000 lines for each container; ', h('code', null, `sealift logs -n ${job.namespace} ${job.name}`), ' has the rest.',
    gang?.standIn && ` The nodes of ${gang.member} are stand-ins: only the image sealift.dev/host really runs.`));
}

/** @type {Page} */
export const job = {
  parts: ['job', 'gang', 'rights', 'log'],
  headline: 'job',
  parameters: ({ query }) => ({ attempt: query.get('attempt') ?? '', rank: query.get('rank') ?? '' }),
  title: ({ route, parts }) => (parts.job?.data ? `${stateWord(parts.job.data)}: ${route.name}` : route.name),
  render(view) {
    const { route, parts } = view;
    const [job, gang] = [parts.job?.data, parts.gang?.data];
    const head = subheading(['/', 'Jobs'], route, job && badge(job.deleting ? 'Deleting' : stateWord(job)), job && buttons(job, view));
    if (parts.job?.problem?.sort === 'missing') return [head, h('section.panel', null, empty(`There is no job ${route.name} in namespace ${route.namespace}.`, 'It may have been deleted.'))];
    if (!job) return [head, h('section.panel', null, when(parts.job, 'this job', 'view', () => null))];
    return [
      head, summary(job, gang),
      parts.gang?.problem && !gang && h('section.panel', null, when(parts.gang, 'why it waits, or its attempts', 'view', () => null)),
      gang && [whyPanel(gang), attemptsPanel(job, gang.attempts ?? [])],
      logPanel(job, view), podsPanel(gang?.pods ?? []),
    ];
  },
};
