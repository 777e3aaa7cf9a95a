// The lists that can be paged through: a stream's messages, its delayed messages, and a group's retries.

import { button } from './controls.js';
import { element } from './dom.js';
import { pagedList } from './pager.js';
import { retryAllButton } from './retry.js';

/** New messages would push the others along, so this list changes only when asked to. */
export function messagesView(stream, total, onChange) {
  const until = element('input', { type: 'datetime-local', step: 1 });
  const newest = button('button.newest', 'Newest', () => {
    until.value = '';
    return pages.open();
  });
  const pages = pagedList(stream, {
    view: 'entries',
    parameters: () => ({ from: until.value ? new Date(Date.parse(until.value) + 999).toISOString() : null }),
    order: 'newest first',
    empty: 'The stream has no messages to show.',
    total: () => !until.value && total(),
    tool: element('div.actions.tools', element('label', 'Up to', until), newest),
    row: { onChange },
  });
  until.addEventListener('change', pages.open);
  return { node: pages.node, open: pages.open };
}

export function delayedView(stream, total, refreshStream) {
  const pages = pagedList(stream, {
    view: 'delayed',
    order: 'by due time',
    empty: 'No message is delayed.',
    total,
    row: { onChange: () => Promise.all([refreshStream(), pages.reload()]) },
  });
  return pages;
}

/** Takes a function that returns the group's latest figures. */
export function retriesView(stream, group, stats, refreshStream) {
  const onChange = () => Promise.all([refreshStream(), pages.reload()]);
  const pages = pagedList(stream, {
    view: 'retries',
    parameters: () => ({ group }),
    order: 'by due time',
    empty: 'No message is waiting for a retry.',
    total: () => stats().retrying,
    tool: retryAllButton(stream, group, stats, onChange),
    row: { group, onChange },
  });
  return pages;
}
