// One message in a list. Opened, it shows what became of it in each group, and its fields.

import { wait } from './api.js';
import { cancelButton } from './cancel.js';
import { element, openingRow, setText } from './dom.js';
import { errorOf, fatesView, lookUp, stateOf } from './fate.js';
import { clock, facts } from './format.js';
import { idOf, messageSummary, messageView } from './message.js';
import { retryButton } from './retry.js';

const INTERVAL = 2000;

/** Looking a message up may read many dead letters, so it takes no more than this share of the time. */
const BUSY_SHARE = 0.1;

const PLACES = {
  DELAYED: ({ dueAt, scheduleId }) => facts(`Delayed until ${clock(dueAt)}`, scheduleId && `schedule id ${scheduleId}`),
  OUTBOX: ({ dueAt }) => `In the outbox, and not yet in Redis${dueAt ? `. Delayed until ${clock(dueAt)}` : ''}`,
};

/**
 * Takes a message as `{place, message, groups}`, of which only the message is needed. With a `group`, the row's summary
 * is about that group's retry. With `named`, it names the stream. `onChange` runs after a button has changed something.
 */
export function foundRow(stream, first, { group, named, onChange } = {}) {
  const { message } = first;
  const [error, status, states] = [element('span.error'), element('span.status'), element('span.states')];
  const note = element('p.note');
  const fates = fatesView(stream, message, changed);
  const summary = messageSummary(message, named && stream, error, status, states);
  const action =
    first.place === 'DELAYED'
      ? cancelButton(stream, message, cancelled)
      : group && retryButton(stream, group, idOf(message), changed);
  const actions = action && element('div.actions', action);
  const { node, details } = openingRow([summary], [fates.node, note, messageView(message)], actions);
  const inStream = !PLACES[first.place];
  const letterId = first.place === 'DEAD_LETTERS' ? first.groups[0].deadLetter.id : null;
  let watch = null;

  function showSummary(found) {
    const own = found.groups?.find((fate) => fate.group === group);
    setText(status, own ? stateOf(own).detail(own) || stateOf(own).label : (PLACES[found.place]?.(found) ?? ''));
    setText(error, own ? errorOf(own) : '');
    if (!group) states.replaceChildren(...(found.groups ?? []).map(statePill));
  }

  function showFates(found) {
    showSummary(found);
    fates.show(found.groups);
    const where = found.place === 'DEAD_LETTERS' ? 'It was found only among the dead letters.' : '';
    setText(note, found.groups.length ? where : 'No group reads this stream.');
  }

  /** Looks the message up while its row is open, until every group is done with it. */
  async function keepFresh() {
    const mine = (watch = {});
    while (mine === watch && details.open && node.checkVisibility()) {
      const began = Date.now();
      try {
        const found = await lookUp(stream, message, letterId);
        if (mine !== watch) return;
        if (!found) return showGone();
        showFates(found);
        if (found.groups.every((fate) => stateOf(fate).final)) return;
      } catch (failure) {
        setText(note, facts('What became of it could not be read', failure.message));
      }
      await wait(Math.max(INTERVAL, (Date.now() - began) / BUSY_SHARE));
    }
  }

  function showGone() {
    fates.show([]);
    states.replaceChildren();
    const gone = letterId
      ? 'This dead letter has been replayed or deleted.'
      : 'It is no longer in the stream or among its dead letters.';
    setText(note, gone);
  }

  function changed() {
    keepFresh();
    return onChange?.();
  }

  function cancelled() {
    setText(status, 'No longer delayed');
    return onChange?.();
  }

  if (inStream) {
    if (first.groups && !group) showFates(first);
    else setText(note, 'Looking up what became of it…');
    details.addEventListener('toggle', keepFresh);
  }
  showSummary(first);
  return { node, details, update: showSummary };
}

function statePill(fate) {
  const { label, tone = '' } = stateOf(fate);
  return element('span.pill', { 'data-tone': tone }, `${fate.group && `${fate.group}: `}${label.toLowerCase()}`);
}
