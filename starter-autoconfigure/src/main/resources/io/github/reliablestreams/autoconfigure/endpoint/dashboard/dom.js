// Builds and updates elements. Strings only ever become text nodes, so no message is read as markup.

/** Makes an element from a name like "p.note.bad", its attributes if any, and its children. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ');
  if (children[0]?.constructor === Object) {
    for (const [attribute, value] of Object.entries(children.shift())) node.setAttribute(attribute, value);
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

/** Leaves unchanged text alone, and with it the reader's selection. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Colours a node as "good", "warn" or "bad", or plainly. */
export function setTone(node, tone = '') {
  node.dataset.tone = tone;
}

export function isSelected(node) {
  return !getSelection().isCollapsed && getSelection().containsNode(node, true);
}

/** A label with its value, for a description list. */
export function figure(label, hint) {
  const value = element('dd');
  const node = element('div.figure', element('dt', hint ? { title: hint } : {}, label), value);
  return {
    node,
    show(text, tone) {
      setText(value, text);
      setTone(value, tone);
    },
  };
}

/**
 * Keeps one view, a `{node, update}`, for each item. A view lasts as long as its key and never moves, so a refresh
 * takes away no focus, selection or open detail.
 */
export function keyedList(parent, keyOf, create) {
  const views = new Map();
  return {
    views: () => [...views.values()],
    show(items) {
      const keys = new Set(items.map(keyOf));
      for (const [key, view] of views) {
        if (keys.has(key)) continue;
        if (view.node.contains(document.activeElement)) keepFocusNear(parent);
        view.node.remove();
        views.delete(key);
      }
      let previous = null;
      for (const item of items) {
        let view = views.get(keyOf(item));
        if (!view) {
          view = create(item);
          views.set(keyOf(item), view);
          if (previous) previous.after(view.node);
          else parent.prepend(view.node);
        }
        view.update?.(item);
        previous = view.node;
      }
    },
  };
}

function keepFocusNear(node) {
  node.closest('[tabindex]')?.focus({ preventScroll: true });
}

/** A table that scrolls sideways on a narrow screen. */
export function table(caption, headings) {
  const body = element('tbody');
  const head = element('thead', element('tr', ...headings.map((heading) => element('th', { scope: 'col' }, heading))));
  return { node: element('div.scroll', element('table', element('caption', caption), head, body)), body };
}
