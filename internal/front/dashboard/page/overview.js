// The live board, the log of every delegation, the timeline and the spending.

import { get } from './api.js';
import { batchLine } from './batch.js';
import { requestWords } from './forge.js';
import { clock, count, spend, words } from './format.js';
import { useLive } from './live.js';
import { newTask } from './new-task.js';
import { Age, button, dim, empty, isClosed, isRunning, panel, prose, stateTag, tag, taskHref } from './parts.js';
import { usePage } from './route.js';
import { Spending } from './spend.js';
import { memory, session, useChoice } from './state.js';
import { timeline } from './timeline.js';
import { html } from './ui.js';

function note(card) {
  if (card.unread !== undefined) return card.unread;
  const summary = card.checks_summary && `${count(card.files_changed, 'file')}, ${card.checks_summary}`;
  return [
    card.activity || card.blocked_by.map((hold) => hold.text).join('; ') || summary || [words(card.reason), card.detail].filter(Boolean).join(': '),
    card.issue && `issue #${card.issue.number}`, card.pull_request && requestWords(card.pull_request),
    card.machine ? `on ${card.machine}` : card.labels.length > 0 && `needs ${card.labels.join(', ')}`,
    card.after.length > 0 && `after ${card.after.join(', ')}`, card.parent && `from ${card.parent}`,
    card.group.length > 0 && `best of ${card.group.length}${card.rank ? `, rank ${card.rank}` : ''}`, card.attempt > 1 && `attempt ${card.attempt}`,
  ].filter(Boolean).join(' · ');
}

const row = (card, kind, who, when, remark) => html`<a key=${card.id} class="row stop ${kind}" href=${taskHref(card.id)} data-stop="${kind}:${card.id}">
  ${stateTag(card.state, card.unproven)}<span class="id dim">${card.id}</span>
  <span class="title">${card.unread !== undefined && tag('unread', 'busy')}${card.overdue && tag('overdue', 'bad')}${card.priority !== 'normal' && tag(card.priority)}${card.title}</span>
  <span class="dim who" title=${who}>${who}</span><span class="dim end">${spend(card.cost)}</span><span class="dim end">${when}</span>
  ${remark && html`<span class="note">${remark}</span>`}
</a>`;

const boardRow = (card) => row(card, 'open', card.agent, html`<${Age} time=${card.created_at} />`, note(card));
const logRow = (card) => row(card, 'past', [...new Set([card.agent, card.adapter])].join(' on '), clock(card.created_at));

// A list of tasks, folded after the first few.
function Rows({ name, cards, draw, first }) {
  const step = 100;
  const [length, setLength] = useChoice(`rows:${name}`, first);
  const rest = cards.length - length;
  return cards.length > 0 && html`<div class="rows">${cards.slice(0, length).map(draw)}</div>
    ${rest > 0 && button(rest > step ? `Show ${step} more of ${rest}` : `Show ${rest} more`, () => setLength(length + step), { kind: 'quiet more' })}
    ${length > first && cards.length > first && button('Show fewer', () => setLength(undefined), { kind: 'quiet more' })}`;
}

// Each of a group's tasks is either listed or counted, so a group never looks empty when it is not.
function group(title, cards, filter, otherwise) {
  const matching = cards.filter(filter.matches);
  const listed = matching.filter(filter.isListed);
  const [hidden, folded] = [cards.length - matching.length, matching.length - listed.length];
  const more = listed.length > 0 ? ' more' : '';
  return panel([title, dim(cards.length)],
    html`<${Rows} name=${title} cards=${listed} draw=${boardRow} first=${10} />`,
    folded > 0 && empty(`${folded}${more} in the batches above.`),
    hidden > 0 && empty(`The filter hides ${count(hidden, `${more} task`.trim())}. `, button('Clear the filter', filter.clear, { kind: 'link' })),
    cards.length === 0 && empty(otherwise));
}

function useFilter() {
  const [{ text = '', agent = '', batch = '' }, setAll] = useChoice('filter', {});
  const wanted = text.toLowerCase().split(/\s+/);
  return {
    text, agent, batch,
    set: (change) => setAll({ ...session.get('filter'), ...change }),
    clear: () => setAll(undefined),
    matches: (card) => (!agent || card.agent === agent) && (!batch || card.batch === batch)
      && wanted.every((word) => [card.id, card.state, card.title, card.agent, card.adapter, card.machine, card.batch].join(' ').toLowerCase().includes(word)),
    // A search looks inside the batches.
    isListed: (card) => Boolean(!card.batch || batch || text.trim()),
  };
}

const toolbar = ({ project, board }, filter) => html`<header class="toolbar">
  <h1>${project}</h1>
  <input type="search" name="filter" data-key="/" autocomplete="off" placeholder="Filter by title, state or id" aria-label="Filter tasks"
    value=${filter.text} onInput=${({ target }) => filter.set({ text: target.value })} />
  <select name="agent" aria-label="Agent" value=${filter.agent} onChange=${({ target }) => filter.set({ agent: target.value })}>
    ${[...new Set(['', filter.agent, ...board.agents.map(({ name }) => name)])].sort().map((name) => html`<option key=${name} value=${name}>${name || 'All agents'}</option>`)}
  </select>
</header>`;

const welcome = () => html`<section class="panel welcome">
  <h1>No tasks yet</h1>
  <p class="dim">Hand a bounded task to a coding agent. You get back a change that is in scope and passes its checks.</p>
  ${button('Queue a task', newTask, { kind: 'primary' })}
  <code class="chip">glider delegate "Cover the retry path" --allow internal/retry</code>
</section>`;

function warnings({ groups, has_worker, warnings: all }) {
  const isStalled = !has_worker && groups.some(({ state, tasks }) => state === 'queued' && tasks.some(({ stuck }) => !stuck));
  return [...all, ...(isStalled ? ['Tasks are queued, but no worker is running. Start one with `glider work --drain`.'] : [])]
    .map((warning) => html`<div class="banner warn">${prose(warning)}</div>`);
}

async function load(signal) {
  const overview = await get('overview', signal);
  overview.isBusy = overview.board.groups.some(({ state }) => isRunning(state));
  // Coming back, the list is there at once, and so is the person's place in it.
  memory.set('overview', overview);
  return overview;
}

export function OverviewPage() {
  const [overview, filter] = [useLive(load, [], memory.get('overview')), useFilter()];
  const cards = (isWanted) => overview?.board.groups.filter(isWanted).flatMap(({ tasks }) => tasks) ?? [];
  const unread = cards(({ state }) => state === 'done').filter(({ id }) => Object.hasOwn(overview.unread, id)).map((card) => ({ ...card, unread: overview.unread[card.id] }));
  const needing = [...cards(({ needs_person }) => needs_person).filter(({ in_review }) => !in_review), ...unread];
  const inReview = cards(({ state }) => state === 'ready').filter(({ in_review }) => in_review);
  usePage(overview && `${needing.length > 0 ? `(${needing.length}) ` : ''}${overview.project}`);
  if (!overview) return null;

  const { board } = overview;
  const all = cards(() => true).filter(filter.matches).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
  const isInPlay = ({ name, states }) => name === filter.batch || unread.some(({ batch }) => batch === name)
    || states.some(({ state }) => state !== 'done' && !isClosed(state));
  const batches = board.batches.filter(isInPlay);
  const toggle = (name) => filter.set({ batch: filter.batch === name ? '' : name });
  return html`<div class="overview">
    ${toolbar(overview, filter)}
    <div class="two-columns">
      <div class="stack">
        ${warnings(board)}
        ${batches.length > 0 && panel(['Batches', dim(batches.length)], batches.map((batch) => batchLine(batch, batch.name === filter.batch, toggle)))}
        ${board.groups.length === 0 ? welcome() : [
          group('Needs you', needing, filter, 'Nothing is waiting for a decision.'),
          inReview.length > 0 && group('In review', inReview, filter),
          group('In progress', cards(({ state }) => state === 'queued' || isRunning(state)), filter, 'Nothing is running or queued. Press n for a new task.'),
        ]}
        ${all.length > 0 && panel(['Every delegation', dim(all.length)], html`<${Rows} name="all" cards=${all} draw=${logRow} first=${25} />`)}
      </div>
      <aside>${panel('Timeline', timeline(overview.runs))}<${Spending} ...${overview} /></aside>
    </div>
  </div>`;
}
