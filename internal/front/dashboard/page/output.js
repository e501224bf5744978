// The whole output of one check, across the page and scrolled to its first failure.

import { get } from './api.js';
import { count } from './format.js';
import { button, dim, explain, prose, tag } from './parts.js';
import { memory, session } from './state.js';
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from './ui.js';

export const hasPassed = (check) => (check.exit_code === 0 || Boolean(check.allowed_failures)) && !check.problem;

// Returns its word and its tone.
export function checkVerdict(check) {
  if (!hasPassed(check)) return [check.exit_code ? `exit ${check.exit_code}` : 'fail', 'bad'];
  return check.flaky ? ['flaky', 'warn'] : ['pass', 'good'];
}

const choiceKey = (task) => `output:${task.id}:${task.attempt}`;
const closed = -1;

export function showOutput(task, index) {
  session.set(choiceKey(task), index);
  memory.set('wantsOutput', true);
}

// The browser lays out only the blocks in view, which keeps millions of characters quick.
function blocks(lines) {
  const size = 500;
  return Array.from({ length: Math.ceil(lines.length / size) }, (_, i) => lines.slice(i * size, (i + 1) * size))
    .map((block) => html`<span class="block" style=${{ containIntrinsicHeight: `auto ${block.length}lh` }}>${block.join('\n')}${'\n'}</span>`);
}

// The lines around the failure are always laid out, so that its place on screen is exact.
function marked(lines, number) {
  const [at, near] = [number > 0 ? number - 1 : lines.length, 60];
  const from = Math.max(0, at - near);
  const text = (some) => some.map((line) => `${line}\n`).join('');
  return html`${blocks(lines.slice(0, from))}${text(lines.slice(from, at))}${number > 0 && html`<mark>${lines[at]}</mark>`}
    ${text(lines.slice(at + 1, at + near))}${blocks(lines.slice(at + near))}`;
}

function Printed({ task, index }) {
  const [check, box] = [task.check_results[index], useRef()];
  const [{ text, is_whole, first_failure, error }, setOutput] = useState({});
  useEffect(() => void get(`tasks/${task.id}/output?attempt=${task.attempt}&check=${index}`).then(setOutput, (failure) => setOutput({ error: failure })), []);
  const lines = useMemo(() => (text ? text.split('\n') : []), [text]);
  const content = useMemo(() => marked(lines, first_failure), [lines]);
  const toFailure = () => {
    const [pre, mark] = [box.current, box.current?.querySelector('mark')];
    if (pre) pre.scrollTop = mark ? mark.offsetTop - pre.clientHeight / 3 : pre.scrollHeight;
  };
  useLayoutEffect(toFailure, [lines]);
  return html`
    <header class="toolbar">
      ${tag(...checkVerdict(check))}<code>${check.command}</code>
      ${text !== undefined && dim([check.flaky && 'the run that failed, ', count(lines.length, 'line')])}
      ${first_failure > 0 && button(`First failure, line ${first_failure}`, toFailure, { kind: 'link' })}
      ${button('Close', () => session.set(choiceKey(task), closed), { kind: 'quiet' })}
    </header>
    ${is_whole === false && html`<p class="dim">${prose(`This is an excerpt, as the log does not say where the rest is. See \`glider queue logs ${task.id}\`.`)}</p>`}
    ${error && html`<p>${explain(error)}</p>`}
    ${lines.length > 0 && html`<pre ref=${box} tabindex="0">${content}</pre>`}`;
}

// Until the person chooses, it shows the first check that the change broke, or else the first that fails without it too.
function firstFailed({ check_results: checks }) {
  const failed = checks.filter((check) => !hasPassed(check) && check.output);
  return checks.indexOf(failed.find((check) => !check.fails_on_base) ?? failed[0]);
}

export function CheckOutput({ task }) {
  const [index, isWanted, element] = [session.use(choiceKey(task)) ?? firstFailed(task), memory.use('wantsOutput'), useRef()];
  const check = task.check_results[index];
  useLayoutEffect(() => {
    if (isWanted) element.current?.scrollIntoView({ block: 'nearest' });
    memory.set('wantsOutput', undefined);
  }, [isWanted]);
  return check && html`<section ref=${element} class="panel output">
    <${Printed} key="${task.attempt}:${index}:${check.log_from}:${check.exit_code}" task=${task} index=${index} />
  </section>`;
}
