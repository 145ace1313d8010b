// The search field and its list of hits.
import { appendSome, button, control, element, make } from './dom.js';
import { buildIndex, findAll } from './search.js';

/** @import { Entry } from './search.js' */

// A larger index takes so much memory that it is built only when someone searches.
const MOST_INDEXED_UNASKED = 200_000;
const IDLE_MS = 200;

export class Finder {
  field = control('search');
  /** @type {Promise<Entry[]> | null} */
  entries = null;
  /** @type {Entry[]} */
  hits = [];
  place = -1;

  /** @param {import('./viewer.js').Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.field.onfocus = () => this.index();
    this.field.oninput = () => this.search();
    this.field.onkeydown = (event) => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step && event.key !== 'Escape') return;
      event.preventDefault();
      if (step) this.step(step);
      else this.field.blur();
    };
    viewer.addEventListener('model', () => {
      this.entries = null;
      if (this.field.value) this.search();
    });
    element('next').onclick = () => this.step(1);
    element('previous').onclick = () => this.step(-1);
  }

  index() {
    return (this.entries ??= buildIndex(this.viewer.manifest));
  }

  /** So that the first search need not wait. */
  indexWhenIdle() {
    if (this.viewer.manifest.whole <= MOST_INDEXED_UNASKED) setTimeout(() => this.index(), IDLE_MS);
  }

  async search() {
    const query = this.field.value;
    const isActive = query.trim() !== '';
    if (isActive) element('count').textContent = '…';
    const { manifest } = this.viewer;
    const entries = isActive ? await this.index() : [];
    if (query !== this.field.value || manifest !== this.viewer.manifest) return;
    [this.hits, this.place] = [findAll(entries, query), -1];
    element('hits').replaceChildren();
    /** @param {number} place */
    const showHit = (place) => {
      const { title, subtitle, note } = this.hits[place];
      const parts = [make('b', '', title), make('span', '', subtitle), make('small', '', note)];
      return button('hit', () => this.go(place), ...parts);
    };
    appendSome(element('hits'), [...this.hits.keys()], showHit);
    document.body.classList.toggle('searching', isActive);
    element('count').textContent = isActive ? this.hits.length.toLocaleString('en') : '';
    this.viewer.mark(
      isActive ? this.hits.filter((hit) => !hit.isModule).map(({ subject }) => subject) : null,
    );
  }

  /** @param {number} direction */
  async step(direction) {
    await this.index();
    const count = this.hits.length;
    if (count > 0)
      await this.go((Math.max(this.place, direction < 0 ? 0 : -1) + direction + count) % count);
  }

  /** @param {number} place */
  async go(place) {
    this.place = place;
    element('count').textContent = `${place + 1}/${this.hits.length.toLocaleString('en')}`;
    element('hits').querySelector('.current')?.classList.remove('current');
    const row = element('hits').querySelectorAll('.hit')[place];
    row?.classList.add('current');
    row?.scrollIntoView({ block: 'nearest' });
    const { subject, isModule, title } = this.hits[place];
    await (isModule ? this.viewer.revealModule(title, subject) : this.viewer.reveal(subject));
  }
}
