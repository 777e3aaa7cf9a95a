// A message's fields, and an error's trace.

import { element } from './dom.js';
import { plural, size } from './format.js';

export const HIDDEN =
  'Payloads, keys, headers and error text are hidden until management.endpoint.streams.show-payloads=true is set.';

export function messageView(message) {
  if (!message.fields) return element('p.note', HIDDEN);
  return element(
    'div',
    element('dl.fields', ...message.fields.flatMap(fieldView)),
    message.omittedFields > 0 && element('p.note', `${plural(message.omittedFields, 'more field')} not shown.`),
  );
}

function fieldView(field) {
  const cut = field.shownBytes < field.bytes && `The first ${size(field.shownBytes)} of ${size(field.bytes)}.`;
  const note = [field.binary && 'Binary, in hexadecimal.', cut].filter(Boolean).join(' ');
  return [element('dt', field.name), element('dd', element('pre', field.value), note && element('p.note', note))];
}

export function traceView(error) {
  return element('pre.trace', { tabindex: 0, role: 'group', 'aria-label': 'Trace' }, error.trace || error.reason);
}
