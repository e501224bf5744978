// The small pieces that every view uses.

import { duration, words } from './format.js';
import { memory, useChoice } from './state.js';
import { html } from './ui.js';

const tones = {
  ready: 'good', staged: 'good', done: 'good', merged: 'landed', running: 'busy', checking: 'busy',
  needs_attention: 'warn', orphaned: 'warn', violation: 'bad', failed: 'bad',
};

// A task that no check speaks for never has the colour of one that passed.
export const toneOf = (state, isUnproven) => (isUnproven && tones[state] === 'good' ? 'warn' : tones[state] ?? '');
export const isRunning = (state) => state === 'running' || state === 'checking';
export const isClosed = (state) => ['merged', 'undone', 'rejected', 'cancelled', 'abandoned'].includes(state);

export const tag = (text, tone = '') => html`<span class="tag ${tone}">${text}</span>`;
export const stateTag = (state, isUnproven) => tag(words(state), `state ${toneOf(state, isUnproven)}`);
export const taskHref = (id) => `#/tasks/${id}`;
export const taskLink = (id) => html`<a class="id" href=${taskHref(id)}>${id}</a>`;
export const dim = (text) => html`<span class="dim">${text}</span>`;
export const empty = (...content) => html`<p class="empty">${content}</p>`;
export const panel = (title, ...content) => html`<section class="panel"><h2>${title}</h2>${content}</section>`;
export const chips = (values) => values.map((value) => [html`<code class="chip">${value}</code>`, ' ']);
export const meta = (items) => html`<p class="meta">${items.map((item) => item && html`<span>${item}</span>`)}</p>`;

// Lists the [label, value] pairs that have a value.
export const facts = (pairs) => html`<dl class="facts">${pairs.map(([label, value]) => Boolean(value) && value.length !== 0 && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;

// A button with a key is also pressed by that key.
export const button = (label, onClick, { key, kind = '', isPressed } = {}) => html`
  <button type="button" class=${kind} data-key=${key} aria-pressed=${isPressed} onClick=${onClick}>${label}${key && html`<kbd>${key}</kbd>`}</button>`;

// Shows the `commands` in one of Glider's own messages as code.
export const prose = (text) => text.split('`').map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));

export function explain({ label, message, next }) {
  const field = label && !message.startsWith(`“${label}”`) && `${label}: `;
  const what = field && message.toLowerCase().startsWith(field.toLowerCase()) ? message.slice(field.length) : message;
  return html`<strong>${field}${prose(what)}</strong>${next && html`<div>Next: ${prose(next)}</div>`}`;
}

// A section that folds. It is as the person last left it, and until then as isOpen says. Its content exists only while it is open.
export function Fold({ name, isOpen: otherwise = false, summary, isStop, children, ...rest }) {
  const [isOpen, setOpen] = useChoice(`open:${name}`, otherwise);
  const onClick = (event) => {
    if (event.target.closest('select, a')) return;
    event.preventDefault();
    setOpen(!isOpen);
  };
  return html`<details open=${isOpen} ...${rest}><summary class=${isStop ? 'stop' : null} onClick=${onClick}>${summary}</summary>${isOpen && children}</details>`;
}

setInterval(() => memory.set('now', Date.now()), 1000);

export function Age({ time }) {
  memory.use('now');
  return html`<time datetime=${time} title=${new Date(time).toLocaleString()}>${duration(Date.now() - new Date(time))}</time>`;
}
