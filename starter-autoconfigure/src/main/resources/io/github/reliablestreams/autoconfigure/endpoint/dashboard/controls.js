// Buttons, dialogs and the notes that report what a button did.

import { permissions } from './api.js';
import { element } from './dom.js';

const NOTE_TIME = 8000;

/** A button that runs one task at a time and reports its failure. It stays focusable while it is off. */
export function button(name, label, task) {
  const node = element(name, { type: 'button' }, label);
  node.addEventListener('click', async () => {
    if (node.ariaDisabled === 'true' || node.ariaBusy === 'true') return;
    node.ariaBusy = 'true';
    try {
      await task();
    } catch (failure) {
      tell(failure.message, 'bad');
    } finally {
      node.ariaBusy = 'false';
    }
  });
  return node;
}

/** A button that changes something, and so is off where the endpoint is read-only. */
export function writeButton(name, label, task) {
  const node = button(name, label, task);
  if (permissions.whyReadOnly) {
    node.ariaDisabled = 'true';
    node.title = permissions.whyReadOnly;
    node.setAttribute('aria-describedby', 'read-only');
  }
  return node;
}

/** Shows a note and returns it. Good news goes by itself, and anything else stays until it is dismissed. */
export function tell(text, tone = 'good') {
  const note = element('div.toast', { 'data-tone': tone }, element('p', text));
  note.append(button('button.quiet', 'Dismiss', () => note.remove()));
  document.getElementById('toasts').append(note);
  if (tone === 'good') setTimeout(() => note.remove(), NOTE_TIME);
  return note;
}

/** Shows a dialog and resolves to whether its action was chosen. Focus starts on the harmless button. */
export function dialog(title, content, action) {
  const node = element('dialog', { 'aria-label': title }, element('h2', title), ...content);
  const cancel = button('button', action ? 'Cancel' : 'Close', () => node.close());
  cancel.autofocus = true;
  node.append(element('div.actions', cancel, action && button(action.name, action.label, () => node.close('yes'))));
  document.body.append(node);
  node.showModal();
  return new Promise((resolve) => {
    node.addEventListener('close', () => {
      node.remove();
      resolve(node.returnValue === 'yes');
    });
  });
}
