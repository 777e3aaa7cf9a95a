// A stream's dead letters, grouped by their error.

import { permissions, read } from './api.js';
import { element, isSelected, keyedList, setText } from './dom.js';
import { brief, clock, count, plural } from './format.js';
import { lettersView } from './letters.js';
import { HIDDEN, traceView } from './message.js';
import { repairButtons } from './repair.js';

// Grouping reads many dead letters, so it is done seldom, and more seldom while their number stands still.
const WHEN_CHANGING = 5000;
const WHEN_STEADY = 60_000;

export function errorsView(stream, refreshStream) {
  const heading = element('h3');
  const list = element('ul.errors');
  const note = element('p.note');
  const everything = { stream, filter: { all: true }, description: `Every dead letter of ${stream}` };
  const node = element(
    'section.dead',
    { tabindex: -1, 'aria-label': `Dead letters of ${stream}` },
    element('header', heading, repairButtons(everything, afterRepair, ' all')),
    list,
    note,
    !permissions.showPayloads && element('p.note', HIDDEN),
  );
  const rows = keyedList(
    list,
    ({ latest }) => JSON.stringify(filterFor(latest)),
    ({ latest }) => errorRow(stream, latest, afterRepair),
  );
  let last = { at: 0 };
  let loading = false;

  async function load(total) {
    const mine = (last = { at: Date.now(), total });
    loading = true;
    try {
      const errors = total === 0 ? { items: [], complete: true } : await read('errors', { stream });
      if (mine !== last) return;
      rows.show(errors.items);
      const partial = `These are the most frequent errors of the newest ${count(errors.examined)} dead letters.`;
      setText(note, errors.complete ? '' : partial);
    } catch (failure) {
      mine.total = undefined;
      setText(note, `This list is out of date. ${failure.message}`);
    } finally {
      loading = false;
    }
  }

  async function afterRepair() {
    await load(undefined);
    await Promise.all([refreshStream(), ...rows.views().map((row) => row.reloadIfOpen())]);
  }

  node.hidden = true;
  return {
    node,
    update(total) {
      const appears = node.hidden && total > 0;
      if (!total && node.contains(document.activeElement)) node.parentNode.focus({ preventScroll: true });
      node.hidden = !total;
      setText(heading, plural(total, 'dead letter'));
      const due = Date.now() - last.at >= (total === last.total ? WHEN_STEADY : WHEN_CHANGING);
      if (appears || !total || (due && !loading)) load(total);
    },
  };
}

function filterFor({ error, group, kind }) {
  return error ? { errorId: error.id } : { group: group || undefined, kind };
}

function errorRow(stream, first, refresh) {
  const filter = filterFor(first);
  const [number, reason, facts] = [element('strong.count'), element('span.reason'), element('span.facts')];
  const trace = element('div');
  const letters = lettersView(stream, filter, refresh);
  const details = element('details', element('summary', number, element('span', reason, facts)), trace, letters.node);
  const what = first.error ? `errors like “${brief(first.error.reason)}”` : `the kind ${first.kind}`;
  const description = `Dead letters of ${stream}${first.group && ` from ${first.group}`}, with ${what}`;
  let example = first;

  // The trace is that of the latest dead letter at the time of opening, and stays while it is open.
  details.addEventListener('toggle', () => {
    if (!details.open) return;
    if (example.error) trace.replaceChildren(traceView(example.error));
    letters.reload();
  });
  return {
    node: element('li.row', details, repairButtons({ stream, filter, description }, refresh)),
    reloadIfOpen: () => details.open && letters.reload(),
    update({ count: total, firstAt, latest }) {
      example = latest;
      const when = total === 1 ? clock(firstAt) : `${clock(firstAt)} to ${clock(latest.failedAt)}`;
      setText(number, count(total));
      setText(facts, [latest.group, latest.error && latest.kind, when].filter(Boolean).join(' · '));
      if (!details.open && !isSelected(reason)) setText(reason, brief(latest.error?.reason || latest.kind));
      letters.noteLatest(latest);
    },
  };
}
