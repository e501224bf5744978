// Draws one file's lines, unified or split, with the comments on them.

import { commentBox, edit, placeKey } from './comments.js';
import { html, memo, useMemo } from './ui.js';

const kinds = { '+': 'added', '-': 'removed', ' ': 'same' };

export function placeOf(path, line) {
  const removed = line.sign === '-';
  return { path, removed, line: removed ? line.old : line.new, code: line.spans.map((span) => span.text).join('') };
}

// A row has one side or two. A side is [line, numbers to show], and may lack its line.
const unified = (hunk) => hunk.map((line) => [[line, [line.sign !== '+' && line.old, line.sign !== '-' && line.new]]]);

// Puts each run of removed lines beside the added lines that follow it.
function split(hunk) {
  const pairs = [];
  let unpaired = 0;
  for (const line of hunk) {
    if (line.sign === ' ') unpaired = pairs.push([line, line]);
    else if (line.sign === '-') pairs.push([line, null]);
    else if (unpaired < pairs.length) pairs[unpaired++][1] = line;
    else unpaired = pairs.push([null, line]);
  }
  return pairs.map(([before, after]) => [[before, [before?.old]], [after, [after?.new]]]);
}

const word = (span) => (span.class || span.changed
  ? html`<${span.changed ? 'mark' : 'span'} class=${span.class && `syntax-${span.class}`}>${span.text}<//>` : span.text);

const Row = memo(({ sides, path, result, commentOn }) => html`<div class="line">${sides.map(([line, numbers]) => {
  if (!line) return html`<div class="absent" /><div class="absent" />`;
  const place = placeOf(path, line);
  const commentable = commentOn && { type: 'button', title: `Comment on line ${place.line}`, onClick: () => edit(commentOn, { ...place, result }) };
  return html`
    <${commentOn ? 'button' : 'div'} class="gutter ${kinds[line.sign]}" ...${commentable}>${numbers.map((number) => html`<span>${number}</span>`)}<//>
    <div class="code ${kinds[line.sign]} ${line.untested ? 'untested' : ''}" title=${line.untested && 'No test ran this line'}>${line.spans.map(word)}${line.no_newline && html`<span class="remark">no newline at the end</span>`}</div>`;
})}</div>`);

const squeezed = (code) => code.trim().split(/\s+/).join(' ');

// A sent comment quotes the start of its line. A new start may have moved that line, and then it is not shown beside another.
const wasOn = (comment, path, line) => comment.path === path && line.sign !== '+' && comment.line === line.old
  && squeezed(placeOf(path, line).code).startsWith(comment.code.replace(/…$/, ''));

const sentBox = ({ text }) => html`<div class="comment sent"><div class="card"><p class="text"><span class="dim">You wrote </span>${text}</p></div></div>`;

// A key that is typed in a comment draws only its own file again.
export const Lines = memo(({ file, result, isSplit, commentOn, comments, sent = [] }) => {
  const { path } = file;
  const hunks = useMemo(() => file.hunks.map((hunk) => (isSplit ? split : unified)(hunk).map((sides) => {
    const lines = [...new Set(sides.map(([line]) => line).filter(Boolean))];
    return { sides, lines, keys: lines.map((line) => placeKey(placeOf(path, line))) };
  })), [file, isSplit]);
  const byPlace = new Map(comments.map((comment) => [placeKey(comment), comment]));
  return html`<div class="lines ${isSplit ? 'split' : 'unified'}">${hunks.map((rows, i) => {
    const [first] = file.hunks[i];
    return [
      (first.new > 1 || first.old > 1) && html`<div class="gap">⋯ line ${first.new}</div>`,
      rows.map(({ sides, lines, keys }) => [
        html`<${Row} sides=${sides} path=${path} result=${result} commentOn=${commentOn} />`,
        sent.filter((comment) => lines.some((line) => wasOn(comment, path, line))).map(sentBox),
        keys.map((key) => byPlace.has(key) && commentBox(commentOn, byPlace.get(key))),
      ]),
    ];
  })}</div>`;
});
