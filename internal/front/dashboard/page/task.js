// The page of one task.

import { TaskButtons } from './actions.js';
import { get, post } from './api.js';
import { replies } from './attempts.js';
import { Candidates } from './candidates.js';
import { Change, loadDiff } from './change.js';
import { adoptComments } from './comments.js';
import { evidence, standing } from './evidence.js';
import { forgeLink, requestLine } from './forge.js';
import { clock, runTime, spentBy, words } from './format.js';
import { useLive } from './live.js';
import { Log } from './log.js';
import { CheckOutput } from './output.js';
import { Age, chips, dim, facts, isRunning, meta, panel, stateTag, taskLink } from './parts.js';
import { queryOf, usePage } from './route.js';
import { memory } from './state.js';
import { html, useEffect } from './ui.js';

const heading = ({ task, title, pull_request, in_review }) => html`<div><h1>${title}</h1>${meta([
  stateTag(task.state, task.words.unproven), html`<span class="id">${task.id}</span>`, [task.agent, task.adapter, task.model].filter(Boolean).join(' · '),
  task.issue && forgeLink('issue', task.issue), task.machine && `on ${task.machine}`, task.attempt > 1 && `attempt ${task.attempt}`, html`queued <${Age} time=${task.created_at} /> ago`,
  runTime(task) && `ran ${runTime(task)}`, ...spentBy(task),
])}${pull_request && requestLine(pull_request, in_review)}</div>`;

function request(task) {
  const sentences = (list) => list.map((item) => html`<div>${item}</div>`);
  return panel('Request', html`<p class="text prompt">${task.prompt}</p>`, facts([
    ['May change', task.readonly ? 'Nothing: it is read-only' : chips(task.allowed_paths)], ['May not', chips(task.denied_paths)],
    ['Checks', chips(task.checks)], ['Verifiers', chips(task.verifiers)], ['Granted', chips(task.granted_tools)], ['Context', chips(task.context)],
    ['May connect to', chips(task.granted_hosts)],
    ['Decided', sentences(task.fixed_decisions)], ['Prohibited', sentences(task.prohibitions)], ['Left open', sentences(task.open_questions)],
    ['After', task.after.map(taskLink)], ['Parent', task.parent && taskLink(task.parent)], ['Deadline', task.deadline && clock(task.deadline)],
    ['Lands on', task.target && chips([task.target])], ['Landed as', task.landing?.commit && chips([task.landing.commit.slice(0, 10)])], ['Sent by', task.sender],
  ]));
}

const answer = (task) => task.answer && panel(['Answer', dim('the delegate’s own word')], html`<p class="text answer">${task.answer}</p>`);

const commitMessage = ({ offers }) => offers?.message && panel('Commit message', html`<p class="text">${offers.message}</p>`);

// Those that led to a diff since an attempt stand above it instead.
function followUps({ attempts, undelivered }, { since = Infinity }) {
  const told = attempts.filter((one) => one.replies.length > 0 && one.attempt <= since).map((one) => replies(`Read in attempt ${one.attempt}`, one.replies));
  return told.length + undelivered.length > 0 && panel('Follow-ups', told, undelivered.length > 0 && replies('Not read yet', undelivered));
}

// Returns all that the page shows as one value, so that its parts never disagree.
async function load(id, view, signal, shown) {
  const latest = memory.get('latest');
  const kept = shown?.latest === latest ? shown : undefined;
  const detail = await get(`tasks/${id}`, signal);
  const [diff, ...others] = await Promise.all([
    loadDiff(detail.task, view, kept?.diff, signal),
    ...detail.candidates.map(async (task) => [task.id, await loadDiff(task, {}, kept?.candidateDiffs[task.id], signal)]),
  ]);
  adoptComments(detail.task.id, diff.result);
  return { detail, diff, candidateDiffs: Object.fromEntries(others), latest, isBusy: isRunning(detail.task.state) };
}

export function TaskPage({ id, view }) {
  const page = useLive((signal, shown) => load(id, view, signal, shown), [queryOf(view), memory.use('latest')]);
  usePage(page && `${page.detail.task.id} ${words(page.detail.task.state)}`);
  // An answer is read once it is on a page that is in view. If it cannot be marked, the next update tries again.
  useEffect(() => {
    const { task, is_unread } = page?.detail ?? {};
    if (is_unread && page.diff.judged === task && !document.hidden) post(`tasks/${id}/read`, { attempt: task.attempt }).catch(() => {});
  }, [page]);
  if (!page) return null;

  const { detail, diff } = page;
  const { task } = detail;
  // The evidence is always that of the attempt whose diff is shown.
  const { judged } = diff;
  // Weakened tests are told of above the diff.
  const isToldBelow = task.reason === 'weakened_tests' && judged === task;
  // An answer that is all there is to read gets the wide column.
  const isOnlyAnswer = judged.changed.length === 0;
  return html`<div class="task">
    <header class="task-head">${heading(detail)}<${TaskButtons} detail=${detail} diff=${diff} /></header>
    ${!isToldBelow && standing(task, detail.why, detail.command)}
    ${detail.candidates.length > 0 && html`<${Candidates} tasks=${detail.candidates} diffs=${page.candidateDiffs} pageID=${task.id} />`}
    <${CheckOutput} task=${judged} />
    <div class="two-columns">
      <div class="stack">
        ${isOnlyAnswer && answer(judged)}
        <${Change} detail=${detail} diff=${diff} />
        <${Log} task=${task} viewed=${diff.then?.attempt} beat=${detail} />
      </div>
      <aside>
        ${panel(['Gate', judged.attempt !== task.attempt && dim(`in attempt ${judged.attempt}`)], evidence(judged, { hasWideOutput: true }))}
        ${!isOnlyAnswer && answer(judged)}
        ${commitMessage(judged)}
        ${request(task)}
        ${followUps(detail, diff.view)}
        ${task.events.length > 0 && panel('On record', facts(task.events.map((event) => [clock(event.at), event.text])))}
      </aside>
    </div>
  </div>`;
}
