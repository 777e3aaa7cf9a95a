// One stream: its figures, its groups and its dead letters. It refreshes by itself, so one that fails hides no other.

import { read } from './api.js';
import { element, figure, keyedList, setText } from './dom.js';
import { errorsView } from './errors.js';
import { clock, count, plural } from './format.js';
import { groupView } from './group.js';

/** Redis may hang rather than fail, so an answer that takes this long counts as none. */
const PATIENCE = 5000;

export function streamView(name, onChange) {
  const length = figure('Entries', 'Finished or not');
  const partitions = figure('Partitions');
  const delayed = figure('Delayed', 'Sent with a delay, and not due yet');
  const figures = element('dl', length.node, partitions.node, delayed.node);
  const stale = element('p.staleness');
  const groupList = element('div');
  const empty = element('p.empty', 'Loading…');
  const groups = keyedList(
    groupList,
    (group) => group.name,
    (group) => groupView(name, group.name, refresh),
  );
  const errors = errorsView(name, refresh);
  const node = element(
    'section.stream',
    { tabindex: -1, 'aria-label': `Stream ${name}` },
    element('header', element('h2', name), figures),
    stale,
    groupList,
    empty,
    errors.node,
  );
  const view = { name, node, expect, refresh, concerns, busy: false, updatedAt: null, failure: null };
  let deadLetters = 0;
  let latestRequest = 0;
  let overdue = null;

  /** Starts the wait for new figures, which may first have to take their turn. */
  function expect() {
    overdue ??= setTimeout(() => view.failure || fail('Redis or the application is slow to answer.'), PATIENCE);
  }

  async function refresh() {
    const request = ++latestRequest;
    expect();
    view.busy = true;
    try {
      const { streams } = await read('', { stream: name });
      if (request === latestRequest) show(streams[0]);
    } catch (failure) {
      if (request === latestRequest) fail(failure.message);
    } finally {
      clearTimeout(overdue);
      overdue = null;
      view.busy = false;
    }
  }

  function show(stats) {
    Object.assign(view, { updatedAt: Date.now(), failure: null });
    deadLetters = stats.deadLetters;
    node.classList.remove('stale');
    figures.hidden = false;
    length.show(count(stats.length));
    partitions.show(count(stats.partitions));
    partitions.node.hidden = stats.partitions === 1;
    delayed.show(count(stats.delayed) + (stats.nextDelayedAt ? `, next at ${clock(stats.nextDelayedAt)}` : ''));
    delayed.node.hidden = !stats.delayed;
    groups.show(stats.groups);
    setText(stale, '');
    setText(empty, stats.length ? 'No group reads this stream.' : 'This stream has no messages and no groups.');
    empty.hidden = stats.groups.length > 0;
    errors.update(deadLetters);
    onChange();
  }

  function fail(reason) {
    view.failure = reason;
    node.classList.add('stale');
    empty.hidden = true;
    setText(stale, view.updatedAt ? `Out of date: these figures are from ${clock(view.updatedAt)}.` : 'No figures yet.');
    groups.views().forEach((group) => group.missSample());
    onChange();
  }

  /** Lists what an operator should look at, each with the node that shows it. */
  function concerns() {
    if (view.failure) return [];
    const found = groups
      .views()
      .filter(({ condition }) => condition.tone !== 'good')
      .map(({ name: group, node: target, condition: { label, tone } }) => ({
        text: `${name} / ${group}: ${label.toLowerCase()}`,
        tone,
        target,
      }));
    const dead = { text: `${name}: ${plural(deadLetters, 'dead letter')}`, tone: 'bad', target: errors.node };
    return deadLetters ? [...found, dead] : found;
  }

  figures.hidden = true;
  return view;
}
