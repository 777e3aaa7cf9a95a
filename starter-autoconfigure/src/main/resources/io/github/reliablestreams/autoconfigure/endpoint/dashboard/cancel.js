// The button that removes a delayed message.

import { write } from './api.js';
import { choice, dialog, tell, writeButton } from './controls.js';
import { element } from './dom.js';
import { messageSummary } from './message.js';

export function cancelButton(stream, message, onChange) {
  const node = writeButton('button.cancel', 'Cancel message', async () => {
    const content = [element('p.subject', messageSummary(message)), 'No group will get it. This cannot be undone.'];
    if (!(await dialog(`Remove this delayed message from ${stream}?`, content, choice('danger', 'Remove message'))))
      return;
    const { done } = await write('cancel', { stream, id: message.id, partition: message.partition });
    if (done) tell('The delayed message is cancelled.');
    else tell('The message is no longer waiting. Its time has come, or it was cancelled or replaced.', 'warn');
    await onChange();
  });
  node.ariaLabel = `Cancel message ${message.id}`;
  return node;
}
