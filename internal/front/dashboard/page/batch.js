// A batch in one line, with its failures by cause.

import { spend, words } from './format.js';
import { button, dim, tag, taskLink, toneOf } from './parts.js';
import { html } from './ui.js';

const mostLinks = 3;

const failure = ({ cause, example, tasks }) => html`<div key=${cause} class="cause" title=${example}>
  ${tag(`${tasks.length} ${words(cause)}`, 'bad')}${tasks.slice(0, mostLinks).map(taskLink)}
  ${tasks.length > mostLinks && dim(`and ${tasks.length - mostLinks} more`)}${dim(example)}
</div>`;

export function batchLine({ name, total, ended, states, in_review, unseen, failures, cost }, isUnfolded, toggle) {
  const tone = ended < total ? 'busy' : failures.length > 0 || unseen ? 'warn' : 'good';
  return html`<div key=${name} class="batch">
    <div class="line">
      <strong>${name}</strong><progress class=${tone} max=${total || 1} value=${ended} aria-label="Progress of ${name}" />${dim(`${ended}/${total}`)}
      ${states.map(({ state, count }) => tag(`${count} ${words(state)}`, toneOf(state)))}${in_review > 0 && tag(`${in_review} in review`)}${dim(spend(cost))}
      ${button(isUnfolded ? 'Fold' : 'Show tasks', () => toggle(name), { kind: 'quiet' })}
    </div>
    ${unseen && html`<div class="cause unseen">${dim(unseen)}</div>`}
    ${failures.map(failure)}
  </div>`;
}
