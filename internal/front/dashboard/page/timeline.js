// What ran side by side: one bar for each attempt, in as few lanes as will hold them.

import { clock, duration, words } from './format.js';
import { empty, taskHref, toneOf } from './parts.js';
import { html } from './ui.js';

// A pause this long separates the latest stretch of work from older ones, beside which its bars would be slivers.
const longPause = 30 * 60 * 1000;

function latestStretch(runs) {
  let [first, busyUntil] = [0, 0];
  runs.forEach((run, i) => {
    if (run.start - busyUntil > longPause) first = i;
    busyUntil = Math.max(busyUntil, run.end);
  });
  return runs.slice(first);
}

export function timeline(runs) {
  const now = Date.now();
  const shown = latestStretch(runs.map((run) => ({ ...run, start: Date.parse(run.started_at), end: run.finished_at ? Date.parse(run.finished_at) : now })));
  if (shown.length === 0) return empty('Each run appears here as a bar, beside those that ran at the same time.');
  const from = shown[0].start;
  const length = Math.max(1000, ...shown.map((run) => run.end - from));
  const lanes = [];
  for (const run of shown) (lanes.find((lane) => lane.at(-1).end <= run.start) ?? lanes[lanes.push([]) - 1]).push(run);
  const bar = (run) => {
    const title = `${run.id}, attempt ${run.attempt}: ${words(run.state)}, ${duration(run.end - run.start)}\n${run.title}`;
    const style = { left: `${(100 * (run.start - from)) / length}%`, width: `${(100 * (run.end - run.start)) / length}%` };
    return html`<a key="${run.id}/${run.attempt}" class="bar ${toneOf(run.state, run.unproven)}" href=${taskHref(run.id)} title=${title} style=${style}><span>${run.id}</span></a>`;
  };
  return html`<div class="timeline">
    ${lanes.map((lane) => html`<div class="lane">${lane.map(bar)}</div>`)}
    <div class="axis">${[0, 0.5, 1].map((share) => html`<span>${clock(from + share * length, length < longPause)}</span>`)}</div>
  </div>`;
}
