// Joins the address to a page, the page to its feed, and the feed to the screen.

import { takeKey } from './api.js';
import { h, patch } from './dom.js';
import { Feed } from './feed.js';
import { array } from './pages/arrays.js';
import { clusters } from './pages/clusters.js';
import { job } from './pages/job.js';
import { overview } from './pages/overview.js';
import { queues } from './pages/queues.js';
import { resource, resources } from './pages/resources.js';
import { usage } from './pages/usage.js';
import { current, to } from './route.js';
import { shell } from './shell.js';
import { colourOf } from './theme.js';
import { empty } from './widgets/states.js';

/** @import {Page, Route} from './types.js' */

/** A path that ends with a slash takes a namespace and a name. */
const pages = new Map(Object.entries({ '': overview, 'jobs/': job, 'arrays/': array, queues, usage, clusters, resources, 'resources/': resource }));

/** @type {Page} */
const nowhere = { parts: [], title: () => 'No such page', render: () => h('section.panel', null, empty('There is no such page.', h('a', { href: to('/') }, 'Go to the overview'))) };

/** @param {Route} route */
const pageOf = (route) => pages.get(route.section + (route.name && '/')) ?? nowhere;

/** How often a hidden tab renews its title. It holds no connection in between. */
const hiddenPause = 30_000;

let frame = 0;
const feed = new Feed(redraw);

function redraw() {
  cancelAnimationFrame(frame);
  if (document.hidden) draw();
  else frame = requestAnimationFrame(draw);
}

function draw() {
  const { session, parts } = feed;
  session?.queues.forEach((queue) => colourOf(queue));
  const view = session && { route: current(session), session, parts };
  document.title = [feed.stale ? 'Disconnected' : view && pageOf(view.route).title(view), 'Sealift'].filter(Boolean).join(' · ');
  if (!document.hidden) patch(/** @type {HTMLElement} */ (document.getElementById('app')), shell(feed, view, view && pageOf(view.route).render(view)));
}

/** What the feed's parts are of. They stay on the screen while only a filter changes. */
let subject = '';

function follow() {
  feed.follow((session) => {
    const route = current(session);
    const { namespace, name, section } = route;
    const page = pageOf(route);
    if (subject !== (subject = [section, namespace, name].join('/'))) {
      feed.clear();
      scrollTo(0, 0);
    }
    const query = { ...page.parameters?.(route), namespace, name, parts: ['pulse', ...page.parts].join() };
    return document.hidden ? { ...query, parts: ['pulse', page.headline ?? 'pulse'].join(), once: 'true' } : query;
  }, document.hidden ? hiddenPause : undefined);
  redraw();
}

addEventListener('hashchange', () => {
  takeKey();
  follow();
});
addEventListener('visibilitychange', follow);
addEventListener('themechange', redraw);
// Ages and timelines move with the clock.
setInterval(() => document.hidden || feed.stale || redraw(), 1000);
takeKey();
follow();
