// What is around every page: the bar at the top, and word of a broken connection.

import { h, valueOf } from './dom.js';
import { moment } from './format.js';
import { showKeys } from './keys.js';
import { all, refine, to } from './route.js';
import { isDark, toggleTheme } from './theme.js';
import { empty, loading } from './widgets/states.js';

/**
 * @import {Child} from './dom.js'
 * @import {Feed} from './feed.js'
 * @import {View} from './types.js'
 */

const sections = [['', 'Overview'], ['queues', 'Queues'], ['usage', 'Usage'], ['clusters', 'Clusters'], ['resources', 'Cloud resources']];

/** Those that have been seen to have jobs. A tenant may not list namespaces, so any other can be typed. @type {Set<string>} */
const namespaces = new Set();

/** @param {View} view */
function namespaceField({ route, session, parts }) {
  for (const tally of parts.jobs?.data?.page.tallies ?? []) namespaces.add(tally.namespace);
  const onchange = (/** @type {Event} */ event) => {
    refine({ ns: valueOf(event).trim() || (session.everywhere ? all : '') });
    /** @type {HTMLElement} */ (event.target).blur();
  };
  return h('label.namespace', null, 'Namespace',
    h('input', { id: 'namespace', list: 'namespaces', value: route.namespace, placeholder: 'all', spellcheck: 'false', autocomplete: 'off', onchange }),
    h('datalist', { id: 'namespaces' }, [...namespaces.add(session.namespace)].sort().map((value) => h('option', { value }))));
}

/** @param {Feed} feed @returns {[string, string] | undefined} A heading, and what to do. */
function trouble({ link, parts }) {
  if (link === 'locked') return ['This tab has no valid key.', 'Open the whole address that “sealift ui” printed. Each run has a new one.'];
  if (link === 'lost') return ['“sealift ui” does not answer.', 'If it has stopped, run it again and open the address that it prints.'];
  if (parts.pulse?.problem) return ['Disconnected from the hub:', `${parts.pulse.problem.message}. Trying again; running pods are not affected.`];
  const behind = Object.values(parts).find((part) => part?.problem && part.data);
  if (behind) return ['Part of this page is out of date:', `${behind.problem?.message}. Trying again.`];
}

/** @param {Feed} feed @param {View | undefined} view @param {Child} page */
export function shell(feed, view, page) {
  const section = ['jobs', 'arrays'].includes(view?.route.section ?? '') ? '' : view?.route.section;
  const [broken, known] = [trouble(feed), feed.parts.pulse?.data];
  return h('div', { id: 'app', class: feed.stale && 'stale' },
    h('button.skip', { onclick: () => document.querySelector('main')?.focus() }, 'Skip to the page'),
    h('header.top', null,
      h('a.brand', { href: to('/') }, h('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }), 'Sealift'),
      h('nav', { 'aria-label': 'Pages' }, sections.map(([path, name]) => h('a', { href: to(`/${path}`), 'aria-current': path === section ? 'page' : null }, name))),
      view && !view.route.name && namespaceField(view),
      h('span.live', { class: broken ? 'bad' : known && 'good', title: view && `The hub at ${view.session.hub}` }, feed.stale ? 'Disconnected' : broken ? 'Behind' : known ? 'Live' : 'Connecting'),
      view && h('span.user', { key: 'user', title: `Acting as ${view.session.user}` }, view.session.user && `as ${view.session.user}`),
      h('button.icon', { onclick: toggleTheme, title: 'Light or dark (t)', 'aria-label': isDark() ? 'Use the light theme' : 'Use the dark theme' }, h('i.half')),
      h('button.icon', { onclick: showKeys, title: 'Keyboard (?)', 'aria-label': 'Show the keyboard shortcuts' }, '?')),
    broken && view && h('div.banner', { role: 'alert' }, h('strong', null, broken[0]), ` ${broken[1]}`, feed.stale && known && ` What is shown is from ${moment(known)}.`),
    h('main', { tabindex: -1, key: view && `${view.route.section}/${view.route.name}` }, view ? page : broken ? h('section.panel', null, empty(...broken)) : loading()));
}
