// What stands in for data that is on its way, absent or not for this user.

import { h } from '../dom.js';

/**
 * @import {Child} from '../dom.js'
 * @import {Part, Problem} from '../types.js'
 */

export const loading = () => h('div.state.loading', { key: 'loading' }, 'Loading…');

/** @param {string} heading @param {...Child} more */
export const empty = (heading, ...more) => h('div.state', { key: 'empty' }, h('strong', null, heading), more.map((line) => line && h('p', null, line)));

/** @param {Problem} problem @param {string} what @param {string} role The one that lets a user see it. */
function unavailable(problem, what, role) {
  if (problem.sort !== 'forbidden') return empty(`Cannot show ${what}.`, problem.message);
  return empty(`You may not see ${what}.`, ['An administrator can give you the role ', h('code', null, role), '.'], h('small', null, problem.message));
}

/**
 * Renders a part's data, or else says why there is none.
 * @template T
 * @param {Part<T> | undefined} part
 * @param {string} what
 * @param {string} role
 * @param {(data: T) => Child} render
 * @returns {Child}
 */
export function when(part, what, role, render) {
  if (part?.data !== undefined) return render(part.data);
  return part?.problem ? unavailable(part.problem, what, role) : loading();
}

/** @param {Part<unknown> | undefined} part */
export const isForbidden = (part) => part?.problem?.sort === 'forbidden';

/** @param {string} namespace */
export const within = (namespace) => (namespace ? `in namespace ${namespace}` : 'in any namespace');
