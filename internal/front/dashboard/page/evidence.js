// What Glider itself found out about a result: scope, checks and verdicts.

import { count, someOf, words } from './format.js';
import { checkVerdict, hasPassed, showOutput } from './output.js';
import { button, dim, empty, Fold, prose, tag, taskLink, toneOf } from './parts.js';
import { html } from './ui.js';

// Says why a task is in its state. why is its explanation and command its next step, where the page has those.
export function standing(task, why = { detail: task.detail, blocked_by: [] }, command = '') {
  if (!why.detail && !task.reason && why.blocked_by.length === 0) return null;
  return html`<div class="banner standing ${toneOf(task.state)}">
    <div class="text">${task.reason && html`<strong>${words(task.reason)}${why.detail && ': '}</strong>`}${prose(why.detail)}</div>
    ${why.blocked_by.map((hold) => html`<div>Waiting: ${hold.text} ${hold.task && taskLink(hold.task)}</div>`)}
    ${command && html`<div>Next: <code>${command}</code></div>`}
  </div>`;
}

const areTestsAccepted = (task) => task.offers.unaccepted_tests.length === 0;

const asksForTests = (task) => task.offers.accept.some((grant) => grant.field === 'change_tests');

const oldTests = ({ command, tests, output }) => html`<div class="old-tests">
  With the start’s tests, <code>${command}</code> fails${tests.length > 0 && `: ${someOf(tests)}`}.${output && html`<pre>${output}</pre>`}
</div>`;

// What the checks saw or did not see, in the server's words.
const seen = ({ text, items, more, is_gap }) => html`<div class="finding seen">
  <div>${tag('note', is_gap ? 'warn' : '')}<span>${text}</span></div>
  ${items.length > 0 && html`<ul class="quoted">${items.map((item) => html`<li>${item}</li>`)}${more > 0 && html`<li>and ${more} more</li>`}</ul>`}
</div>`;

// Marks each finding if only some have been accepted.
function weakenedTests(task) {
  const unaccepted = task.offers.unaccepted_tests;
  const isMixed = unaccepted.length > 0 && unaccepted.length < task.weakened_tests.length;
  const mark = (finding) => (unaccepted.includes(finding) ? tag('not accepted', 'bad') : tag('accepted', 'good'));
  return html`<div class="banner warn doubt weakened">
    <strong>It weakens the tests${areTestsAccepted(task) ? ', which has been accepted' : asksForTests(task) && ', so it is held until you accept that'}.</strong>
    <ul class="quoted">${task.weakened_tests.map((finding) => html`<li>${prose(finding)} ${isMixed && mark(finding)}</li>`)}</ul>
    ${task.old_tests.map(oldTests)}
  </div>`;
}

// What makes the checks' verdict mean less than it seems to. It stands right above the diff, whatever the task's state.
export function doubts(task) {
  const ofChecks = (isDoubtful, kind, title, say) => task.check_results.map((check, i) => isDoubtful(check) && html`<div class="banner warn doubt ${kind}">
    <strong>${title} </strong><code>${check.command}</code> ${say(check)} ${button('Show the output', () => showOutput(task, i), { kind: 'link' })}
  </div>`);
  return html`
    ${task.words.unproven && html`<div class="banner warn doubt unproven"><strong>Only the scope is proven: </strong>${task.words.unproven}.</div>`}
    ${task.weakened_tests.length > 0 && weakenedTests(task)}
    ${ofChecks((check) => check.fails_on_base && check.lacked, 'lacked', 'The sandbox stopped a check.', (check) => `${check.lacked}.`)}
    ${ofChecks((check) => check.fails_on_base && !check.lacked, 'red-base', 'The base is red.', (check) => `${check.problem || 'already fails without this change'}.`)}
    ${ofChecks((check) => check.flaky, 'flaky', 'A flaky pass.', () => 'passed only after it had failed.')}`;
}

export function evidence(task, { hasWideOutput = false } = {}) {
  const line = (...content) => html`<div class="finding"><div>${content}</div></div>`;
  const finding = (name, passed, verdict, subject, output) => {
    const heading = [tag(verdict, passed ? 'good' : 'bad'), html`<span>${subject}</span>`];
    return !output ? line(heading) : html`<${Fold} class="finding" name="finding:${task.id}:${task.attempt}:${name}" isOpen=${!passed} summary=${heading}>
      <pre>${output}</pre>
    <//>`;
  };
  const ofCheck = (check, i) => {
    const note = check.problem || (check.fails_on_base && (check.lacked || 'already fails without this change'));
    const subject = html`<code>${check.command}</code>${note && ` ${note}`}${task.words.tests[i] && dim(` ${task.words.tests[i]}`)}`;
    if (!hasWideOutput) return finding(i, hasPassed(check), checkVerdict(check)[0], subject, check.output);
    return line(tag(...checkVerdict(check)), html`<span>${subject}</span>`, check.output && button('output', () => showOutput(task, i), { kind: 'link' }));
  };
  const outside = task.violations.length;
  // Scope is a pass only beside a check, as the change would else look proven.
  const scope = () => (outside > 0 ? finding('scope', false, 'fail', `${count(outside, 'path')} out of scope`, task.violations.join('\n'))
    : line(task.check_results.length > 0 ? tag('pass', 'good') : tag('scope'), html`<span>${count(task.changed.length, 'path')} changed, in scope</span>`));
  const findings = [
    task.changed.length > 0 && task.state !== 'running' && scope(),
    ...task.check_results.map(ofCheck),
    task.words.unproven && line(tag('unproven', 'warn'), html`<span>${task.words.unproven}</span>`),
    ...task.words.notes.map(seen),
    task.weakened_tests.length > 0 && finding('weakened', areTestsAccepted(task), areTestsAccepted(task) ? 'accepted' : 'held',
      'It weakens the tests', !hasWideOutput && task.weakened_tests.join('\n')),
    ...task.large_files.map(({ path, bytes, accepted }, i) => finding(`large:${i}`, accepted, accepted ? 'accepted' : 'held', `It adds a large file: ${path} (${Math.ceil(bytes / 1e6)} MB)`)),
    ...task.secrets.map(({ what, path, line: number, accepted }, i) => finding(`secret:${i}`, accepted, accepted ? 'accepted' : 'held', `It adds ${what} at ${path}:${number}`)),
    ...task.verdicts.map(({ verdict, agent, answer }) => finding(`verifier:${agent}`, verdict === 'pass', verdict === 'none' ? 'no verdict' : verdict, `Verifier ${agent}`, answer)),
    ...task.warnings.map((warning) => line(tag('warning', 'warn'), html`<span>${prose(warning)}</span>`)),
  ].filter(Boolean);
  return findings.length > 0 ? findings : empty(task.finished_at ? 'There was no change to judge.' : 'Scope and checks are judged when the delegate ends.');
}
