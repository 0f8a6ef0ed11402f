// The buttons that suspend, resume and delete a job or an array.

import { act } from '../api.js';
import { ask, tell } from '../dialogs.js';
import { h } from '../dom.js';
import { to } from '../route.js';

/**
 * @import {Action, Rights, Subject} from '../types.js'
 * @typedef {object} Offer
 * @property {'jobs' | 'arrays'} kind
 * @property {boolean} stopped Whether it is to be resumed, and not suspended.
 * @property {boolean} ended
 * @property {Partial<Record<Action, string | false>>} warnings An action that has one is asked about first.
 * @property {Rights} [rights] Until they are known, all is offered.
 */

const words = { suspend: ['Suspend', 'suspended'], resume: ['Resume', 'resumed'], delete: ['Delete', 'is being deleted'] };

/** @param {Subject} subject @param {Offer} offer @param {Action} action */
async function perform(subject, { kind, warnings }, action) {
  const [verb, done] = words[action];
  if (warnings[action] && !(await ask(`${verb} ${subject.name}?`, h('p', null, warnings[action]), verb))) return;
  try {
    await act(kind, subject, action);
    tell(`${subject.namespace}/${subject.name} ${done}.`);
    if (action === 'delete') location.assign(to('/'));
  } catch (error) {
    tell(`Could not ${action} ${subject.name}: ${/** @type {Error} */ (error).message}`, true);
  }
}

/** @param {Subject} subject @param {Offer} offer */
export function actions(subject, offer) {
  const rights = offer.rights ?? { change: true, delete: true };
  const button = (/** @type {Action} */ action, /** @type {boolean} */ allowed) =>
    h('button', { class: action === 'delete' && 'danger', disabled: !allowed, onclick: () => perform(subject, offer, action) }, words[action][0]);
  return !subject.deleting && [
    !rights.change && !rights.delete && h('span.muted', null, `You may only view this ${offer.kind === 'jobs' ? 'job' : 'array'}.`),
    !offer.ended && button(offer.stopped ? 'resume' : 'suspend', rights.change),
    button('delete', rights.delete),
  ];
}
