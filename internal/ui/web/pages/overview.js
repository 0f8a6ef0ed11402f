// The first page: how the fleet stands, and the jobs.

import { h } from '../dom.js';
import { count, number, sum } from '../format.js';
import { refined } from '../route.js';
import { stat } from '../widgets/bits.js';
import { isForbidden } from '../widgets/states.js';
import { arraysPanel } from './arrays.js';
import { fleetPanel, fleetStats } from './fleet.js';
import { jobParameters, jobsPanel } from './jobs.js';

/** @import {Jobs, JobState, Page} from '../types.js' */

/** @param {Jobs} jobs @param {JobState} state */
function total(jobs, state) {
  const tallies = jobs.page.tallies.filter((tally) => tally.state === state);
  return { jobs: sum(tallies, (tally) => tally.jobs), gpus: sum(tallies, (tally) => tally.gpus) };
}

/** @param {Jobs | undefined} jobs */
function jobStats(jobs) {
  if (!jobs) return [];
  const [running, waiting, failed, succeeded] = /** @type {JobState[]} */ (['Running', 'Waiting', 'Failed', 'Succeeded']).map((state) => total(jobs, state));
  const only = (/** @type {JobState} */ state) => refined({ state, queue: '', member: '', search: '' });
  return [
    stat('Running', number(running.jobs), `holding ${count(running.gpus, 'GPU')}`, only('Running')),
    stat('Waiting', number(waiting.jobs), `for ${count(waiting.gpus, 'GPU')}`, only('Waiting')),
    stat('Failed', h('span', { class: failed.jobs > 0 && 'bad' }, number(failed.jobs)), `and ${number(succeeded.jobs)} succeeded`, only('Failed')),
  ];
}

/** @type {Page} */
export const overview = {
  parts: ['members', 'nodes', 'jobs', 'arrays'],
  headline: 'jobs',
  parameters: jobParameters,
  title({ parts }) {
    const jobs = parts.jobs?.data;
    return jobs ? `${number(total(jobs, 'Running').jobs)} running, ${number(total(jobs, 'Waiting').jobs)} waiting` : 'Overview';
  },
  render(view) {
    const tenant = isForbidden(view.parts.members);
    return [
      h('h1.unseen', null, 'Overview'),
      h('div.stats', null, fleetStats(view.parts), jobStats(view.parts.jobs?.data)),
      !tenant && fleetPanel(view),
      jobsPanel(view),
      arraysPanel(view),
      tenant && h('p.footnote', null, 'You may not see the fleet’s members and nodes; that takes the role ', h('code', null, 'sealift-fleet-view'), '. A waiting job’s page still says how it fits each member.'),
    ];
  },
};
