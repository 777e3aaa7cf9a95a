// A group's consumers, and its oldest unfinished messages with who holds each.

import { read } from './api.js';
import { isSilent } from './condition.js';
import { button, dialog } from './controls.js';
import { element, keyedList, setText, setTone, table } from './dom.js';
import { clock, count, duration, seconds } from './format.js';
import { messageView } from './message.js';

const SHOWN = 20;
const STATES = {
  UNREAD: 'Unread',
  IN_FLIGHT: 'In flight',
  RETRYING: 'Retrying',
  QUEUED: 'Behind its key',
  FAILED: 'Dead letter not yet written',
};

export function holdingsView(stream, group) {
  const summary = element('summary');
  const consumers = table('Consumers', ['Name', 'Holds', 'Last active', 'Owns partitions']);
  const messages = table('Oldest unfinished messages', ['Id', 'Sent', 'State', 'Attempts', 'Held by']);
  const nothing = element('p.note', 'Nothing is unfinished.');
  const note = element('p.note');
  const node = element('details.holdings', { tabindex: -1 }, summary, consumers.node, messages.node, note);
  const consumerRows = keyedList(consumers.body, (consumer) => consumer.name, consumerRow);
  const messageRows = keyedList(
    messages.body,
    (message) => `${message.partition} ${message.id}`,
    (message) => messageRow(stream, message),
  );
  let loading = false;

  async function load() {
    if (!node.open || loading) return;
    loading = true;
    try {
      const { items } = await read('unfinished', { stream, group, limit: SHOWN });
      messageRows.show(items);
      setText(note, '');
      nothing.hidden = items.length > 0;
    } catch (failure) {
      setText(note, `This list is out of date. ${failure.message}`);
    }
    loading = false;
  }

  nothing.hidden = true;
  messages.node.classList.add('unfinished');
  messages.node.append(nothing);
  node.addEventListener('toggle', load);
  return {
    node,
    update(stats) {
      setText(summary, `Consumers (${count(stats.consumers.length)}) and unfinished messages`);
      consumerRows.show(stats.consumers);
      consumers.node.hidden = !stats.consumers.length;
      load();
    },
  };
}

function consumerRow({ name }) {
  const [holds, heard, partitions] = [element('td'), element('td'), element('td')];
  return {
    node: element('tr', element('td.code', name), holds, heard, partitions),
    update(consumer) {
      const gone = consumer.inFlight > 0 && isSilent(consumer);
      setText(holds, count(consumer.inFlight));
      setText(heard, `${duration(seconds(consumer.idle))} ago${gone ? ', and may have died' : ''}`);
      setTone(heard, gone ? 'bad' : '');
      setText(partitions, consumer.partitions.join(', ') || '–');
    },
  };
}

function messageRow(stream, { id, partition }) {
  const [state, attempts, holder] = [element('td'), element('td'), element('td.code')];
  const open = button('button.link.code', id, () => showMessage(stream, id, partition));
  const where = element('td', open, partition > 0 && ` in partition ${partition}`);
  return {
    node: element('tr', where, element('td', clock(Number.parseInt(id))), state, attempts, holder),
    update(message) {
      setText(state, STATES[message.state] + (message.dueIn ? ` in ${duration(seconds(message.dueIn))}` : ''));
      setText(attempts, count(message.attempts));
      setText(holder, message.consumer ?? '–');
    },
  };
}

async function showMessage(stream, id, partition) {
  // Several partitions may each have an entry with this id.
  const { items } = await read('entries', { stream, from: id, order: 'oldest', limit: 100 });
  const message = items.find((entry) => entry.id === id && entry.partition === partition);
  await dialog(`Message ${id}`, [message ? messageView(message) : element('p', 'It is no longer in the stream.')]);
}
