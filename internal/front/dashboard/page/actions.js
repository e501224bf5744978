// What the person can do with a task. Each action asks first, so a stray key changes nothing.

import { forget, isWritten, quote, useComments } from './comments.js';
import { ask, draftKey, field, lines } from './form.js';
import { count } from './format.js';
import { button, isClosed, isRunning, panel, prose } from './parts.js';
import { showView } from './route.js';
import { memory, saved } from './state.js';
import { html } from './ui.js';

// Lets go of the diffs on screen, which otherwise stay as they are.
export const showLatest = () => memory.set('latest', {});

function offer(task, route, key, { name, label = name, verb = name, buttonKind, done, ...form }) {
  return button(label, () => ask({
    key: `${task.id}:${route}`, id: task.id, title: `${name}: task ${task.id}`, verb, path: `tasks/${task.id}/${route}`, ...form,
    done(outcome, sent) {
      done?.(sent);
      if (memory.get('route').id === task.id) showView(task.id, {});
      showLatest();
    },
  }), { key, kind: buttonKind });
}

function Unsent({ id }) {
  const { length } = useComments(id).filter(isWritten);
  return length > 0 && html`<p class="banner warn">You have ${count(length, 'comment')} that the delegate has not been sent.</p>`;
}

// The server says which actions a task allows, by their routes.
const allows = (task, route) => task.offers.actions.includes(route);

// Offers to land the result whose diff is on screen, and no other.
export function mergeButton(task, { result, view, then }, key) {
  const inScopeOnly = task.offers.in_scope_only;
  if (!result || then || !allows(task, 'merge')) return null;
  return offer(task, 'merge', key, {
    name: 'Merge', buttonKind: inScopeOnly || allows(task, 'sync') ? '' : 'primary', ...(inScopeOnly && { label: 'Merge what is in scope', verb: 'Merge what is in scope' }),
    fields: {
      message: { label: 'Commit message', hint: `the default is “${task.offers.message.split('\n')[0]}”` },
      ...(!task.target && { branch: { label: 'New branch', hint: 'the task was queued from a detached HEAD', required: true } }),
    },
    content: html`
      <p>
        Lands result <code>${result.slice(0, 10)}</code> as one commit${task.target && html` on <code>${task.target}</code>`}.
        ${view.since && ` That is the whole change, and not only what is new since attempt ${view.since}.`}
        ${inScopeOnly && ` Leaves out ${count(task.violations.length, 'file')} and runs the checks on the rest.`}
        ${task.group.length > 0 && ' The other candidates are rejected.'}
      </p>
      <${Unsent} id=${task.id} />${field('message')}${!task.target && field('branch')}`,
    body: (values) => ({ ...values, result, in_scope_only: inScopeOnly }),
  });
}

// Like a merge, a new request is for the result whose diff is on screen.
function requestButton(task, { result, then }) {
  if (allows(task, 'sync')) {
    return offer(task, 'sync', 'p', {
      name: 'Sync', label: 'Sync the pull request', buttonKind: task.state === 'ready' ? 'primary' : '',
      content: html`<p>Sends new review comments and failed CI to the delegate, pushes a result that has passed the gate, and notices a merge.</p>`,
    });
  }
  return allows(task, 'publish') && result && !then && offer(task, 'publish', 'p', {
    name: 'Open a pull request', fields: { draft: { label: 'As a draft', initial: false } },
    content: html`
      <p>Pushes result <code>${result.slice(0, 10)}</code> to a branch of its own, and opens a pull request. All who can read the repository will see it.</p>
      ${task.private && html`<p class="banner warn">This task is private.</p>`}
      <${Unsent} id=${task.id} />${field('draft')}`,
    body: ({ draft }) => ({ draft, result }),
  });
}

function replyForm({ task, takes_comments }, comments) {
  const isAnswer = task.offers.likeliest === 'reply';
  const hint = isRunning(task.state) ? 'delivered when this turn ends' : 'the delegate goes on from its result';
  const asSent = ({ path, line, removed, code, text, result }) => ({ path, line, removed, code, text, earlier: result !== task.result });
  return {
    name: 'Reply', label: comments.length > 0 ? `Send ${count(comments.length, 'comment')}` : isAnswer ? 'Answer' : 'Reply', buttonKind: isAnswer ? 'primary' : '',
    fields: { text: { label: takes_comments ? 'Message' : 'A further script', hint, rows: 4, required: comments.length === 0 } },
    content: html`
      ${isAnswer && html`<p class="banner warn text">${prose(task.detail)}</p>`}
      ${comments.length > 0 && html`<div class="quotes">${comments.map((comment) => quote(comment))}</div>`}
      ${field('text')}`,
    body: ({ text }) => ({ text, comments: comments.map(asSent) }),
    done: () => forget(task.id, comments),
  };
}

// A grant is for the result that the gate judged. While the diff on screen is of another, the server refuses it.
const seenResult = (task, { result }) => (result && result !== task.result ? result : task.offers.judged);

function grantForm(task, diff) {
  // As a grant, a name with * or ? would be a glob.
  const grantable = task.violations.filter((path) => !/[*?]/.test(path))
    .filter((path) => ['outside_scope', 'protected', 'denied'].includes(task.violation_causes[path]));
  return {
    // What was typed for one attempt would hide what the next one needs.
    key: `${task.id}:allow:${task.attempt}`, name: 'Grant', buttonKind: task.offers.likeliest === 'allow' ? 'primary' : '',
    fields: {
      paths: { label: 'Paths', hint: 'added to its scope, one a line', rows: 3, initial: grantable.join('\n') },
      tools: { label: 'Tools', hint: 'one a line', rows: 2, initial: task.denied_tools.join('\n') },
      connect: { label: 'Hosts', hint: 'that it may connect to, one a line', rows: 2, initial: task.denied_hosts.join('\n') },
    },
    content: html`${field('paths')}${field('tools')}${field('connect')}`,
    body: ({ paths, tools, connect }) => ({
      paths: lines(paths), tools: lines(tools), connect: lines(connect), result: seenResult(task, diff),
    }),
  };
}

const acceptForm = (task, diff, { field: name, label, findings }) => ({
  key: `${task.id}:allow:${name}`, name: 'Accept', label, body: () => ({ [name]: true, result: seenResult(task, diff) }),
  content: html`<ul class="quoted">${findings.map((line) => html`<li>${prose(line)}</li>`)}</ul><p>Accepts these on record, and no later ones.</p>`,
});

// Each hold needs its own grant. The key is for the most pressing.
function grantButtons(task, diff) {
  const forms = [task.offers.widen && grantForm(task, diff), ...task.offers.accept.map((grant) => acceptForm(task, diff, grant))];
  return forms.filter(Boolean).map((form, i) => offer(task, 'allow', i === 0 ? 'g' : undefined, form));
}

export const restoreButton = (task, { attempt }) => allows(task, 'restore') && offer(task, 'restore', undefined, {
  name: 'Go back', label: 'Go back to it', body: () => ({ attempt }),
  content: html`<p>Makes the result of attempt ${attempt} a new attempt, and puts it through the gate. No delegate runs, and the later attempts stay.</p>`,
});

// Shows a message that was typed for a task whose form can no longer be opened.
export function StrayReply({ task }) {
  const key = draftKey({ key: `${task.id}:reply` });
  const { text } = saved.use(key) ?? {};
  return text && !allows(task, 'reply') && html`<div class="stray">${panel('Unsent reply',
    html`<p class="text">${text}</p>`, button('Delete', () => saved.set(key, undefined), { kind: 'quiet more' }))}</div>`;
}

// The buttons that the task allows.
export function TaskButtons({ detail, diff }) {
  const { task } = detail;
  const comments = useComments(task.id).filter(isWritten);
  return html`<div class="buttons">
    ${mergeButton(task, diff, 'm')}
    ${requestButton(task, diff)}
    ${allows(task, 'reply') && offer(task, 'reply', 'r', replyForm(detail, comments))}
    ${grantButtons(task, diff)}
    ${allows(task, 'retry') && offer(task, 'retry', 'e', { name: 'Retry', content: html`<p>Runs it afresh. This attempt stays under its ref.</p>` })}
    ${allows(task, 'reject') && offer(task, 'reject', 'x', {
      name: 'Reject', kind: 'danger', fields: { reason: { label: 'Reason', hint: 'for the record; its work stays under its refs' } }, content: field('reason'),
    })}
    ${allows(task, 'cancel') && offer(task, 'cancel', 'c', {
      name: 'Cancel', verb: 'Cancel the task', kind: 'danger', content: html`<p>Stops the delegate, saves its work and closes the task.</p>`,
    })}
    ${isClosed(task.state) && allows(task, 'restore') && offer(task, 'restore', undefined, {
      name: 'Restore', content: html`<p>Puts its latest result through the gate again. No delegate runs, and the tasks that it held up go on.</p>`,
    })}
    ${allows(task, 'undo') && offer(task, 'undo', 'u', {
      name: 'Undo', kind: 'danger', content: html`<p>Lands a commit that reverts it on <code>${task.landing.branch}</code>.</p>`,
    })}
  </div>`;
}
