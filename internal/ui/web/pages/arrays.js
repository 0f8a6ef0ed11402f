// Arrays: the overview's list, and one with its indexes.

import { h } from '../dom.js';
import { age, count, moment, number } from '../format.js';
import { to } from '../route.js';
import { actions } from '../widgets/actions.js';
import { badge, bar, command, facts, panel, since, subheading, toneOf } from '../widgets/bits.js';
import { empty, when } from '../widgets/states.js';
import { table } from '../widgets/table.js';
import { jobParameters, jobTable } from './jobs.js';

/** @import {JobArray, Page, View} from '../types.js' */

/** @param {JobArray} a */
const phaseOf = (a) => (a.deleting ? 'Deleting' : a.phase ?? 'Waiting');

/** @param {JobArray} a */
const hasEnded = (a) => a.phase === 'Succeeded' || a.phase === 'Failed';

/** @param {JobArray} a */
const progress = (a) => bar([[a.succeeded, 'var(--good)'], [a.failed, 'var(--bad)'], [a.running, 'var(--busy)']], a.total);

/** @param {JobArray} a */
const counts = (a) => `${number(a.succeeded)} of ${number(a.total)} succeeded, ${number(a.failed)} failed, ${number(a.running)} running`;

/** The newest few that have not ended. Their indexes are among the jobs. @param {View} view */
export function arraysPanel({ parts, route }) {
  const open = (parts.arrays?.data ?? []).filter((a) => !hasEnded(a)).sort((a, b) => b.created.localeCompare(a.created));
  const link = (/** @type {JobArray} */ a) => h('a.row-link', { href: to(`/arrays/${a.namespace}/${a.name}`) }, !route.namespace && h('span.muted', null, `${a.namespace}/`), a.name);
  return open.length > 0 && panel('Arrays', open.length > 5 && h('span.muted', null, `The newest 5 of ${number(open.length)} that have not ended`),
    table(open.slice(0, 5), (a) => `${a.namespace}/${a.name}`, [
      { head: 'Array', cell: link, class: 'nowrap' },
      { head: 'State', cell: (a) => badge(phaseOf(a)) },
      { head: 'Progress', cell: progress, class: 'meter' },
      { head: 'Indexes', cell: counts, class: 'nowrap' },
      { head: 'Age', cell: (a) => since(a.created), class: 'figure' },
      { head: 'Message', cell: (a) => a.message, class: 'message' },
    ]));
}

/** @param {JobArray} a @param {View} view */
const buttons = (a, { parts }) => actions(a, {
  kind: 'arrays', stopped: a.suspend || a.phase === 'Paused', ended: hasEnded(a), rights: parts.arrayRights?.data,
  warnings: {
    suspend: a.running > 0 && `This stops ${count(a.running, 'running job')}, and no more start. Once it is resumed, each starts a new attempt.`,
    resume: a.phase === 'Paused' && 'Its first indexes have all failed. The rest will run, however many more fail.',
    delete: 'All its indexes go with it, with their pods and logs. This cannot be undone.',
  },
});

/** @param {JobArray} a */
const summary = (a) =>
  h('section.panel.summary', { key: 'summary', class: toneOf(phaseOf(a)) },
    h('p.lead', { 'aria-live': 'polite' }, `${counts(a)}.`),
    progress(a),
    a.message && h('p.muted', null, `Note: ${a.message}.`),
    facts([
      ['Indexes', a.indexes],
      ['At a time', a.limit ? number(a.limit) : 'no limit'],
      ['User', a.user],
      ['Submitted', h('span', { title: moment(a.created) }, `${age(a.created)} ago`)],
      ['Failed', a.failedIndexes],
    ]),
    a.failed > 0 && h('p.muted', null, 'This runs the failed ones again: ', command(`sealift rerun -n ${a.namespace} --failed ${a.name}`)));

/** @type {Page} */
export const array = {
  parts: ['array', 'arrayRights', 'indexes'],
  headline: 'array',
  parameters: jobParameters,
  title: ({ route, parts }) => (parts.array?.data ? `${phaseOf(parts.array.data)}: ${route.name}` : route.name),
  render(view) {
    const { route, parts } = view;
    const a = parts.array?.data;
    const head = subheading(['/', 'Jobs'], route, a && badge(phaseOf(a)), a && buttons(a, view));
    if (parts.array?.problem?.sort === 'missing') return [head, h('section.panel', null, empty(`There is no array ${route.name} in namespace ${route.namespace}.`, 'It may have been deleted.'))];
    if (!a) return [head, h('section.panel', null, when(parts.array, 'this array', 'view', () => null))];
    return [
      head, summary(a),
      jobTable('Indexes', parts.indexes, route, empty('No index has a job now.')),
      !hasEnded(a) && h('p.footnote', null, 'An index is listed once its turn is near.'),
    ];
  },
};
