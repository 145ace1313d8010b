// The model's text reaches the document only through `make`, which never parses it.

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} id */
export function menu(id) {
  return /** @type {HTMLSelectElement} */ (element(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className = '', ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {() => unknown} action
 * @param {...(Node | string)} children
 */
export function button(className, action, ...children) {
  const made = make('button', className, ...children);
  made.onclick = action;
  return made;
}

/**
 * Lists the first items, and the next ones on request.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T) => Node} show
 */
export function appendSome(parent, items, show, count = 100) {
  parent.append(...items.slice(0, count).map(show));
  if (items.length <= count) return;
  const showMore = () => {
    appendSome(parent, items.slice(count), show, 1000);
    const next = more.nextElementSibling;
    more.remove();
    const first = next instanceof HTMLButtonElement ? next : next?.querySelector('button');
    first?.focus({ preventScroll: true });
  };
  const more = button('more', showMore, `${(items.length - count).toLocaleString('en')} more…`);
  parent.append(more);
}

/**
 * Rebuilds a panel. If the focus was in it, it goes to the control with the same `data-key`, or
 * else to the panel, so that Tab goes on from there.
 * @param {HTMLElement} panel
 * @param {() => void} rebuild
 */
export function keepingFocus(panel, rebuild) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && panel.contains(focused);
  rebuild();
  if (!hadFocus || panel.contains(focused)) return;
  const twin = panel.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? '')}"]`);
  const heir =
    twin instanceof HTMLElement ? twin : panel.checkVisibility() ? panel : element('picture');
  heir.focus({ preventScroll: true });
}

/** @param {string} message */
export function announce(message) {
  const toast = make('div', 'toast', message);
  toast.onanimationend = () => toast.remove();
  element('toasts').replaceChildren(toast);
}

/**
 * @param {Blob} content
 * @param {string} extension
 */
export function download(content, extension) {
  const link = make('a');
  link.href = URL.createObjectURL(content);
  link.download = `${document.title}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
