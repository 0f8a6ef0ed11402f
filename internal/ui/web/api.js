// Requests to "sealift ui", with this run's key.

/** @import {Action, Problem, Subject} from './types.js' */

/**
 * Moves the key from the address to this origin's storage, so that other tabs work and a shared screen does not show it.
 * @returns {boolean} Whether the address had one.
 */
export function takeKey() {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (key) {
    localStorage.setItem('key', key);
    history.replaceState(null, '', '#/');
  }
  return Boolean(key);
}

/** The server's own refusal, as opposed to a request that did not arrive. */
export class Refusal extends Error {
  /** @param {Problem} [problem] What the hub said. With none, the key was refused. */
  constructor(problem) {
    super(problem?.message ?? 'this tab does not have the key');
    this.problem = problem;
  }
}

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem('key')}` } });
  if (!response.ok) throw new Refusal(response.status === 502 ? await response.json() : undefined);
  return response;
}

/** @param {'jobs' | 'arrays'} kind @param {Subject} subject @param {Action} action */
export const act = (kind, { namespace, name, uid }, action) => request(`${kind}/${namespace}/${name}/${action}?uid=${uid}`, { method: 'POST' });
