// Chooses the streams to show, and keeps them fresh.

import { permissions, read, readPermissions } from './api.js';
import { keyedList, setText } from './dom.js';
import { count } from './format.js';
import { streamView } from './stream.js';
import { summarize } from './summary.js';

const INTERVAL = 2000;
const MOST_STREAMS = 25;

// Fewer than a browser's six connections, so that a button gets one while Redis hangs.
const AT_ONCE = 3;

const [find, more, lookUp, readOnly] = ['find', 'more', 'look-up', 'read-only'].map((id) => document.getElementById(id));
const streams = keyedList(
  document.getElementById('streams'),
  (name) => name,
  (name) => streamView(name, showSummary),
);
const lookedUp = new Set(new URLSearchParams(location.search).getAll('stream').filter(Boolean));
let known = null;
let failure = null;

function showSummary() {
  summarize(streams.views(), failure);
}

function showStreams() {
  if (!known) return;
  const all = [...new Set([...lookedUp, ...known])];
  const matching = all.filter((name) => name.toLowerCase().includes(find.value.trim().toLowerCase()));
  streams.show(matching.slice(0, MOST_STREAMS));
  setText(more, whatIsLeftOut(matching.length, all.length));
  more.hidden = !more.textContent;
  lookUp.hidden = !find.value.trim() || all.includes(find.value);
  setText(lookUp, `Look up “${find.value}” in Redis`);
}

function whatIsLeftOut(matching, all) {
  if (!all) return 'This application has not used a stream yet. To see another one, type its name above.';
  if (!matching) return 'None of this application’s streams has such a name.';
  return matching > MOST_STREAMS ? `Showing ${MOST_STREAMS} of ${count(matching)} streams. Find the others above.` : '';
}

async function refreshNames() {
  try {
    if (!known) {
      await readPermissions();
      setText(readOnly, `Buttons are off. ${permissions.whyReadOnly}`);
      readOnly.hidden = !permissions.whyReadOnly;
    }
    known = (await read('names')).streams;
    failure = null;
  } catch (cause) {
    failure = cause.message;
  }
  showStreams();
  showSummary();
}

async function refreshStreams(views) {
  const takeTurns = async () => {
    while (views.length) await views.shift().refresh();
  };
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
}

function showChosen() {
  showStreams();
  showSummary();
  return refreshStreams(streams.views().filter((view) => !view.updatedAt && !view.failure && !view.busy));
}

find.addEventListener('input', showChosen);
lookUp.addEventListener('click', () => {
  lookedUp.add(find.value);
  history.replaceState(null, '', `?${new URLSearchParams([...lookedUp].map((name) => ['stream', name]))}`);
  find.focus();
  showChosen();
});

for (;;) {
  streams.views().forEach((view) => view.expect());
  await refreshNames();
  await refreshStreams(streams.views());
  await new Promise((resolve) => setTimeout(resolve, INTERVAL));
}
