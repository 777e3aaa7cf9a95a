// The buttons that replay or delete dead letters. Each counts first, and asks.

import { write } from './api.js';
import { dialog, tell, writeButton } from './controls.js';
import { element } from './dom.js';
import { count, plural } from './format.js';

const REPLAY = {
  action: 'replay',
  verb: 'Replay',
  ongoing: 'Replaying',
  past: 'Replayed',
  style: 'primary',
  effect: 'Each goes back to the group that failed, and no other, with fresh attempts.',
};
const DELETE = {
  action: 'delete',
  verb: 'Delete',
  ongoing: 'Deleting',
  past: 'Deleted',
  style: 'danger',
  effect: 'What is deleted will never be handled. This cannot be undone.',
};

/** Takes a choice of dead letters, as `{stream, filter, description}`, and what to do once they have changed. */
export function repairButtons(choice, refresh, suffix = '') {
  const buttons = [REPLAY, DELETE].map((repair) => {
    const node = writeButton(`button.${repair.action}`, repair.verb + suffix, () => run(repair, choice, refresh));
    node.ariaLabel = `${repair.verb}${suffix}: ${choice.description}`;
    return node;
  });
  return element('div.actions', ...buttons);
}

async function run({ action, verb, ongoing, past, style, effect }, { stream, filter, description }, refresh) {
  const plan = await write(action, { stream, ...filter, dryRun: true });
  if (plan.done === 0) {
    tell([`There is nothing to ${action}.`, ...refusals(plan)].join(' '), 'warn');
    return refresh();
  }
  const content = [element('p.subject', description), ...[effect, ...refusals(plan)].map((text) => element('p', text))];
  const confirm = { name: `button.${style}`, label: `${verb} ${count(plan.done)}` };
  if (!(await dialog(`${verb} ${plural(plan.done, 'dead letter')}?`, content, confirm))) return;
  const working = tell(`${ongoing} ${plural(plan.done, 'dead letter')}…`, '');
  try {
    const result = await write(action, { stream, ...filter, until: plan.until, dryRun: false });
    const left = refusals(result);
    tell([`${past} ${plural(result.done, 'dead letter')}.`, ...left].join(' '), left.length ? 'warn' : 'good');
  } finally {
    working.remove();
    await refresh();
  }
}

function refusals({ refused }) {
  return Object.entries(refused).map(([reason, number]) => `Left alone (${count(number)}): ${reason}`);
}
