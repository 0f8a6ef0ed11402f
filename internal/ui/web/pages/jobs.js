// The table of jobs, on the overview and of an array's indexes. The hub filters, sorts and pages them, so the browser never has more than it shows.

import { h, valueOf } from '../dom.js';
import { number, sum } from '../format.js';
import { refine, refined, to } from '../route.js';
import { badge, choice, command, panel, queueName, since, stateWord } from '../widgets/bits.js';
import { empty, isForbidden, when, within } from '../widgets/states.js';
import { table } from '../widgets/table.js';

/** @import {JobLine, Jobs, JobState, Part, Route, View} from '../types.js' */

const rows = 50;
/** @type {JobState[]} */
const states = ['Running', 'Waiting', 'Suspended', 'Failed', 'Succeeded'];

/** @param {Route} route */
const sortOf = (route) => route.query.get('sort') ?? '-created';

/** @param {Route} route */
export const jobParameters = (route) => ({
  ...Object.fromEntries(['search', 'state', 'queue', 'member', 'skip'].map((name) => [name, route.query.get(name) ?? ''])), sort: sortOf(route), rows: String(rows),
});

let typing = 0;

/** @param {Event} event */
function search(event) {
  // Once the field has lost the focus, any drawing puts the address's text back in it.
  const typed = valueOf(event);
  clearTimeout(typing);
  typing = setTimeout(() => /** @type {Node} */ (event.target).isConnected && refine({ search: typed }), 150);
}

/** @param {Jobs | undefined} jobs @param {Route} route */
function tools(jobs, { query }) {
  const counts = jobs?.page.states;
  const tab = (/** @type {string} */ name, /** @type {number} */ jobs) => [name, counts && h('span.muted', null, ` ${number(jobs)}`)];
  return [
    choice('state', query.get('state') ?? '', [['', tab('All', sum(states, (state) => counts?.[state] ?? 0))], ...states.map((state) => /** @type {[string, import('../dom.js').Child]} */ ([state, tab(state, counts?.[state] ?? 0)]))]),
    ['queue', 'member'].map((name) => query.get(name) && h('a.chip', { key: name, href: refined({ [name]: '' }), title: 'Remove this filter' }, `${name}: ${query.get(name)} ×`)),
    h('input.push', { type: 'search', placeholder: 'Search jobs  /', 'aria-label': 'Search jobs', value: query.get('search') ?? '', oninput: search }),
  ];
}

/** @param {Jobs} jobs @param {Route} route */
function listing(jobs, route) {
  /** @param {string} name @param {string} ascending The hub's order for that. @param {boolean} [largestFirst] */
  const sortable = (name, ascending, largestFirst) => {
    const orders = [ascending, ascending.startsWith('-') ? ascending.slice(1) : `-${ascending}`];
    const now = orders.indexOf(sortOf(route));
    return { head: h('a', { href: refined({ sort: orders[now < 0 ? Number(Boolean(largestFirst)) : 1 - now] }) }, name), sorted: /** @type {const} */ (['ascending', 'descending'])[now] };
  };
  const link = (/** @type {JobLine} */ job) =>
    h('a.row-link', { href: to(`/jobs/${job.namespace}/${job.name}`), title: job.name }, !route.namespace && h('span.muted', null, `${job.namespace}/`), job.name);
  return table(jobs.items, (job) => `${job.namespace}/${job.name}`, [
    { ...sortable('Job', 'name'), cell: link, class: 'name' },
    { ...sortable('State', 'state'), cell: (job) => badge(stateWord(job)) },
    { ...sortable('Queue', 'queue'), cell: (job) => queueName(job.queue) },
    { ...sortable('Member', 'member'), cell: (job) => job.member, class: 'nowrap' },
    { head: 'Pods', cell: (job) => number(job.pods), class: 'figure' },
    { ...sortable('GPUs', 'gpus', true), cell: (job) => number(job.gpus), class: 'figure' },
    { ...sortable('Age', '-created'), cell: (job) => since(job.created), class: 'figure' },
    { head: 'User', cell: (job) => job.user, class: 'name muted optional' },
    { head: 'Message', cell: (job) => h('span', { title: job.message }, job.retries ? h('span.warn', null, `retry ${job.retries} · `) : '', job.message), class: 'message' },
  ]);
}

/** @param {Jobs} jobs */
function pager({ items, page: { matched, skipped } }) {
  const turn = (/** @type {string} */ rel, /** @type {string} */ name, /** @type {boolean} */ possible, /** @type {number} */ skip) =>
    h('a.button', possible ? { rel, href: refined({ skip: skip > 0 ? String(skip) : '' }) } : { 'aria-disabled': true }, name);
  return matched > items.length && h('footer.pager', null,
    h('span.muted', null, `${number(skipped + 1)} to ${number(skipped + items.length)} of ${number(matched)}`),
    turn('prev', 'Previous', skipped > 0, skipped - rows), turn('next', 'Next', skipped + items.length < matched, skipped + rows));
}

/** @param {string} title @param {Part<Jobs> | undefined} part @param {Route} route @param {HTMLElement} none What shows where there are no jobs at all. */
export const jobTable = (title, part, route, none) => panel(title, tools(part?.data, route), when(part, 'the jobs', 'view', (jobs) => {
  if (jobs.items.length) return [listing(jobs, route), pager(jobs)];
  return jobs.page.tallies.length ? empty('No job matches.', h('a', { href: refined({ search: '', state: '', queue: '', member: '' }) }, 'Show them all')) : none;
}));

/** @param {View} view */
export function jobsPanel({ route, parts }) {
  if (isForbidden(parts.jobs)) {
    return panel('Jobs', null, empty(`You may not see the jobs ${route.namespace ? within(route.namespace) : 'of all namespaces'}.`,
      ['Type your own namespace at the top, or start with ', h('code', null, 'sealift ui -n NAMESPACE'), '. It takes the role ', h('code', null, 'view'), ' there.']));
  }
  return jobTable('Jobs', parts.jobs, route,
    empty(`There are no jobs ${within(route.namespace)}.`, 'One shows here as soon as it is submitted.', command(`sealift submit${route.namespace && ` -n ${route.namespace}`} -f FILE`)));
}
