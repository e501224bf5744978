// The candidates of a best-of run, side by side.

import { mergeButton } from './actions.js';
import { diffNotices } from './change.js';
import { Files, stat } from './diff.js';
import { evidence, standing } from './evidence.js';
import { runTime, spentBy } from './format.js';
import { dim, meta, panel, stateTag, tag, taskLink } from './parts.js';
import { html, useRef } from './ui.js';

const column = (task, diff, isThisPage) => html`<article key=${task.id} class="candidate">
  <header class="toolbar">
    <h3>${task.adapter}</h3>${isThisPage ? dim('this task') : taskLink(task.id)}${stateTag(task.state, task.words.unproven)}${task.rank > 0 && tag(`rank ${task.rank}`)}
    ${mergeButton(task, diff)}
  </header>
  ${meta([diff.files.length > 0 && stat(diff.files), ...spentBy(task), runTime(task)])}
  ${standing(task)}
  <div>${evidence(task)}</div>
  ${diffNotices(task, diff)}
  <${Files} name="candidate:${task.id}" diff=${diff} />
</article>`;

export function Candidates({ tasks, diffs, pageID }) {
  // The columns keep their places when the ranks change, so a button never moves under the pointer.
  const { current: order } = useRef(new Set());
  for (const { id } of tasks) order.add(id);
  const columns = [...order].map((id) => tasks.find((task) => task.id === id)).filter(Boolean);
  return panel(['Candidates', dim('ranked by warnings, size and tokens, which says nothing of quality')],
    html`<div class="candidates">${columns.map((task) => column(task, diffs[task.id], task.id === pageID))}</div>`);
}
