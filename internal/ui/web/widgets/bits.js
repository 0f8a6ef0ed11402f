// The small pieces that pages are made of.

import { tell } from '../dialogs.js';
import { h } from '../dom.js';
import { age, moment, percent } from '../format.js';
import { refined, to } from '../route.js';
import { colourOf } from '../theme.js';

/**
 * @import {Child} from '../dom.js'
 * @import {JobLine} from '../types.js'
 */

/** @param {string} title @param {Child} tools What goes beside the title. @param {...Child} body */
export const panel = (title, tools, ...body) => h('section.panel', { key: title, 'aria-label': title }, h('header', null, h('h2', null, title), tools), body);

/** @param {string} title @param {string} about @param {...Child} tools */
export const heading = (title, about, ...tools) => h('header.heading', null, h('div', null, h('h1', null, title), h('p.muted', null, about)), h('div.tools', null, tools));

/** The heading of a page about one thing. @param {[string, string]} list Its path and name. @param {{namespace: string, name: string}} thing @param {Child} state @param {...Child} tools */
export const subheading = ([path, list], { namespace, name }, state, ...tools) =>
  h('header.heading', null,
    h('div', null, h('p.crumbs', null, h('a', { href: to(path) }, list), ' / ', namespace), h('div.named', null, h('h1', null, name), state)),
    h('div.tools', null, tools));

/** The words that are good news, bad news and so on. Any other is neutral. */
const tones = new Map(Object.entries({
  good: 'Succeeded Ready Success Provisioned Open create',
  busy: 'Running Resuming Creating Updating Provisioning update',
  warn: 'Waiting Pending Resetting Suspending Retried Paused Cordoned Draining Unswept UnrecognisedWork Warning ActionRequired DeleteActionRequired Drifted Connecting replace',
  bad: 'Failed Failure Error DeleteError ClusterNotReachable CredentialRejected Fenced FailoverPaused delete',
}).flatMap(([tone, words]) => words.split(' ').map((word) => [word, tone])));

/** @param {string} word */
export const toneOf = (word) => tones.get(word) ?? 'calm';

/** @param {string} word */
export const badge = (word) => h('span.badge', { class: toneOf(word) }, word);

/** The phase says more than the state while a job holds room. @param {JobLine} job */
export const stateWord = (job) => (job.state === 'Running' && job.phase) || job.state;

/** @param {string} colour */
export const swatch = (colour) => h('i.swatch', { style: `background: ${colour}` });

/** @param {string | undefined} queue */
export const queueName = (queue) => queue && h('span.nowrap', null, swatch(colourOf(queue)), queue);

/** A bar of parts, side by side. Words near it must say the same. @param {[number, string][]} parts Amounts and colours. @param {number} all */
export const bar = (parts, all) =>
  h('div.bar', { 'aria-hidden': true }, parts.map(([amount, colour]) => amount > 0 && h('i', { style: `width: ${percent(amount, all)}; background: ${colour}` })));

/** @param {string} label @param {Child} value @param {Child} more @param {string} [href] */
export const stat = (label, value, more, href) => h(href ? 'a.stat' : 'div.stat', { href, key: label }, h('span.label', null, label), h('strong', null, value), h('div.more', null, more));

/** Pairs of a name and a value. One with no value is left out. @param {[string, Child][]} pairs */
export const facts = (pairs) => h('dl.facts', null, pairs.map(([name, value]) => value && h('div', { key: name }, h('dt', null, name), h('dd', null, value))));

/** @param {string | undefined} time */
export const since = (time) => time && h('time.nowrap', { datetime: time, title: moment(time) }, age(time));

/** Links that set one parameter. @param {string} name @param {string} chosen @param {[string, Child][]} options Values and labels. */
export const choice = (name, chosen, options) =>
  h('div.choice', { role: 'group', 'aria-label': name, key: name }, options.map(([value, label]) => h('a', { href: refined({ [name]: value }), 'aria-current': value === chosen }, label)));

/** A command to take to a terminal. @param {string} text */
export function command(text) {
  const copy = () => navigator.clipboard.writeText(text).then(() => tell('Copied.'), (error) => tell(`Not copied: ${error.message}`, true));
  return h('span.command', null, h('code', null, text), h('button', { onclick: copy, 'aria-label': `Copy ${text}` }, 'Copy'));
}
