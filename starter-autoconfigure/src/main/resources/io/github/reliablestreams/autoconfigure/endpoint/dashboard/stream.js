// One stream: its figures, its groups and its dead letters. It refreshes by itself, so one that fails hides no other.

import { read } from './api.js';
import { delayedView, messagesView } from './browse.js';
import { button } from './controls.js';
import { element, keyedList, setText } from './dom.js';
import { errorsView } from './errors.js';
import { clock, count, plural } from './format.js';
import { groupView } from './group.js';
import { panels } from './panels.js';

/** Redis may hang rather than fail, so an answer that takes this long counts as none. */
const PATIENCE = 5000;

/** `onClose` is for a stream that the reader asked for, and gives it a button that takes it off the page. */
export function streamView(name, onChange, onClose) {
  const partitions = element('p.facts');
  const lists = panels({
    browse: messagesView(name, () => latest.length, refresh),
    delayed: delayedView(name, () => latest.delayed, refresh),
  });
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
    'section.card.stream',
    { tabindex: -1, 'aria-label': `Stream ${name}` },
    element(
      'header',
      element('h2', name),
      partitions,
      lists.bar,
      onClose && button('button.quiet.close', 'Close', onClose),
    ),
    stale,
    lists.node,
    groupList,
    empty,
    errors.node,
  );
  const view = {
    name,
    node,
    expect,
    refresh,
    concerns,
    groups: groups.views,
    size: () => (latest ? latest.length + latest.delayed + latest.deadLetters : 0),
    busy: false,
    updatedAt: null,
    failure: null,
  };
  let latest = null;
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
    latest = stats;
    node.classList.remove('stale');
    setText(partitions, stats.partitions > 1 ? plural(stats.partitions, 'partition') : '');
    const nextDue = stats.nextDelayedAt ? `, next at ${clock(stats.nextDelayedAt)}` : '';
    lists.update({
      browse: `Messages (${count(stats.length)})`,
      delayed: `Delayed (${count(stats.delayed)})${nextDue}`,
    });
    lists.bar.hidden = false;
    if (stats.delayed) lists.buttons.delayed.hidden = false;
    groups.show(stats.groups, stats.time);
    setText(stale, '');
    setText(
      empty,
      stats.length ? 'No group reads this stream.' : 'Redis has no messages and no groups under this name.',
    );
    empty.hidden = stats.groups.length > 0;
    errors.update(stats);
    onChange();
  }

  function fail(reason) {
    view.failure = reason;
    node.classList.add('stale');
    empty.hidden = true;
    setText(
      stale,
      view.updatedAt ? `Out of date: these figures are from ${clock(view.updatedAt)}.` : 'No figures yet.',
    );
    groups.views().forEach((group) => group.missSample());
    onChange();
  }

  /** Lists what an operator should look at, each with the node that shows it. */
  function concerns() {
    if (view.failure || !latest) return [];
    const { deadLetters } = latest;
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

  lists.bar.hidden = lists.buttons.delayed.hidden = true;
  return view;
}
