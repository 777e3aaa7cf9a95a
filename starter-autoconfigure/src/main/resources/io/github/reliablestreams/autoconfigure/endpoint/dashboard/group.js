// One consumer group: how it is doing, its figures, and the button that pauses or resumes it.

import { write } from './api.js';
import { chart } from './chart.js';
import { conditionOf } from './condition.js';
import { tell, writeButton } from './controls.js';
import { element, figure, setText, setTone } from './dom.js';
import { count, duration, rate, seconds } from './format.js';
import { holdingsView } from './holdings.js';

const TREND = 30_000;

export function groupView(stream, name, refresh) {
  const status = element('p.pill');
  const why = element('p.why');
  const lag = chart('Lag', 'Messages that the group has not read yet', count);
  const finished = chart('Finished per second', 'By all instances together', rate);
  const oldest = figure('Oldest waiting', 'The age of the oldest message that is unread or unfinished');
  const inFlight = figure('In flight', 'Held by a consumer');
  const retrying = figure('Retrying', 'Waiting for a retry, or for a free instance');
  const queued = figure('Behind their key', 'Waiting for an earlier message with the same key');
  const holdings = holdingsView(stream, name);
  oldest.node.classList.add('age');
  let paused = false;
  let movedAt = Date.now();

  const toggle = writeButton('button.toggle', '', async () => {
    const resuming = paused;
    await write(resuming ? 'resume' : 'pause', { stream, group: name });
    await refresh();
    tell(resuming ? `Resumed ${name}.` : `Paused ${name} on all instances. Handlers that are running will finish.`);
  });

  const view = {
    name,
    node: element(
      'article.group',
      { tabindex: -1, 'aria-label': `Group ${name}` },
      element('header', element('h3', name), status, why, toggle),
      element('dl.measures', lag.node, finished.node, oldest.node, inFlight.node, retrying.node, queued.node),
      holdings.node,
    ),

    update(group) {
      paused = group.paused;
      if (group.rate !== 0 || paused) movedAt = Date.now();
      lag.add(group.lag);
      finished.add(group.rate);
      view.condition = conditionOf(group, lag.earlier(TREND), (Date.now() - movedAt) / 1000);
      setText(status, view.condition.label);
      setTone(status, view.condition.tone);
      setText(why, view.condition.why ?? '');
      setText(toggle, paused ? 'Resume' : 'Pause');
      toggle.ariaLabel = `${toggle.textContent} ${name}`;
      toggle.classList.toggle('primary', paused);
      oldest.show(group.lag === 0 && group.pending === 0 ? '–' : duration(seconds(group.oldestUnfinished)));
      inFlight.show(count(group.inFlight));
      retrying.show(count(group.retrying), group.retrying ? 'warn' : '');
      queued.show(count(group.queued));
      queued.node.hidden = !group.queued;
      holdings.update(group);
    },

    missSample() {
      lag.skip();
      finished.skip();
    },
  };
  return view;
}
