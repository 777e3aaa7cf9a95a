// The dead letters that share an error, newest first, a page at a time.

import { read } from './api.js';
import { button } from './controls.js';
import { element, keyedList, setText } from './dom.js';
import { clock, plural, size } from './format.js';
import { messageView, traceView } from './message.js';
import { repairButtons } from './repair.js';

const PAGE = 10;
const LARGEST_PAGE = 100;

/** The list changes only when asked to, so that nothing moves while someone reads it. */
export function lettersView(stream, filter, refresh) {
  const list = element('ul.letters');
  const note = element('p.note');
  const newer = button('button.link', 'Show the latest', reload);
  const older = button('button.link', 'Show older', () => load(next));
  const rows = keyedList(list, (letter) => letter.id, letterRow);
  let letters = [];
  let next = null;

  async function load(from) {
    const limit = from ? PAGE : Math.min(Math.max(letters.length, PAGE), LARGEST_PAGE);
    const page = await read('dead-letters', { stream, ...filter, from, limit });
    letters = from ? [...letters, ...page.items] : page.items;
    next = page.next;
    rows.show(letters);
    older.hidden = !next;
    if (!from) newer.hidden = true;
    setText(note, letters.length || !next ? '' : 'None among the dead letters searched so far.');
  }

  async function reload() {
    try {
      await load(null);
    } catch (failure) {
      setText(note, failure.message);
      newer.hidden = false;
    }
  }

  function letterRow(letter) {
    const { message } = letter;
    const description = `Dead letter ${letter.id} of ${stream}`;
    const facts = [message.type, plural(letter.attempts, 'attempt'), size(message.bytes)].filter(Boolean).join(' · ');
    const origin = `Was ${message.id}${message.partition ? ` in partition ${message.partition}` : ''}.`;
    const details = element(
      'details',
      element('summary', element('time', { title: letter.failedAt }, clock(letter.failedAt)), element('span', facts)),
      element('p.note', `${description}. ${origin}`),
      messageView(message),
      letter.error && element('details', element('summary', letter.error.reason || 'Error'), traceView(letter.error)),
    );
    const buttons = repairButtons({ stream, filter: { ids: letter.id }, description }, refresh);
    return { node: element('li.row', details, buttons) };
  }

  newer.hidden = older.hidden = true;
  return {
    node: element('div', { tabindex: -1 }, newer, list, note, older),
    reload,
    noteLatest({ failedAt }) {
      if (letters.length && Date.parse(failedAt) > Date.parse(letters[0].failedAt)) newer.hidden = false;
    },
  };
}
