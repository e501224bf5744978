// Draws the files of a diff, each in a section that folds.

import { placeKey, useComments } from './comments.js';
import { count, words } from './format.js';
import { Lines, placeOf } from './lines.js';
import { empty, Fold, prose, tag } from './parts.js';
import { session } from './state.js';
import { html } from './ui.js';

// A file of more lines than the first starts folded, and so does every file once the second are open.
const longFile = 400;
const mostOpen = 3000;

const causes = { outside_scope: 'out of scope', denied: 'denied path', protected: 'protected path', read_only: 'read-only task' };

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);

export const stat = (files) => html`<span class="stat">
  <span class="plus">+${sum(files, (file) => file.added)}</span><span class="minus">−${sum(files, (file) => file.removed)}</span>
</span>`;

export const placesIn = (files) => new Set(files.flatMap((file) => file.hunks.flat().map((line) => placeKey(placeOf(file.path, line)))));

// Git judges both names of a rename.
const namesOf = (file) => [file.path, file.from].filter(Boolean);
const causeOf = (file, { violation_causes: all }) => namesOf(file).map((path) => Object.hasOwn(all, path) && all[path]).find(Boolean);

// Returns the findings that have the file's whole path in them.
const weakeningsOf = (file, { weakened_tests }) => weakened_tests.filter((finding) => namesOf(file).some((path) => {
  const literal = path.replace(/[^\w]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return new RegExp(`(?<![\\w./-])${literal}(?![\\w/-]|\\.\\w)`).test(finding);
}));

function marks(file, task) {
  const cause = causeOf(file, task);
  return [cause && tag(causes[cause] ?? words(cause), 'bad'), weakeningsOf(file, task).length > 0 && tag('weakens the tests', 'warn'), file.untested > 0 && tag(`${file.untested} untested`, 'warn'), file.generated && tag('generated')];
}

const foldName = (name, file) => `file:${name}:${file.path}`;

// name keeps these files' folds apart from any others'. commentOn is the id of the task, if it takes comments.
export function Files({ name, diff, isSplit, commentOn, sent }) {
  const comments = useComments(commentOn);
  let room = mostOpen;
  return diff.files.map((file) => {
    const size = sum(file.hunks, (hunk) => hunk.length);
    const fits = size > 0 && size <= Math.min(longFile, room) && !file.generated;
    if (fits) room -= size;
    const own = comments.filter(({ path }) => path === file.path);
    const summary = html`
      <code class="path">${file.from && `${file.from} → `}${file.path}</code>${marks(file, diff.judged)}
      ${[file.note, file.folded, !fits && size > 0 && count(size, 'line')].map((note) => note && tag(note))}
      ${own.length > 0 && tag(count(own.length, 'comment'), 'busy')}${!file.folded && stat([file])}`;
    return html`<${Fold} key=${file.path} name=${foldName(name, file)} id=${foldName(name, file)} isOpen=${fits} isStop summary=${summary}
        class="file ${causeOf(file, diff.judged) ? 'violating' : ''}">
      ${weakeningsOf(file, diff.judged).map((finding) => html`<p class="weakening warn">${prose(finding.replace(`${file.path}: `, ''))}</p>`)}
      ${size === 0 ? empty(file.folded ? `Not shown: ${file.folded}.` : 'No lines differ.')
        : html`<${Lines} file=${file} result=${diff.result} isSplit=${isSplit} commentOn=${commentOn} comments=${own} sent=${sent} />`}
    <//>`;
  });
}

// Lists the files, each of which leads to its section.
export function fileList(name, { files, judged }) {
  const open = (file) => {
    session.set(`open:${foldName(name, file)}`, true);
    // By then it has its lines, and the page is long enough to scroll to it.
    requestAnimationFrame(() => {
      const section = document.getElementById(foldName(name, file));
      section?.scrollIntoView();
      section?.firstChild.focus({ preventScroll: true });
    });
  };
  return html`<div class="file-list">${files.map((file) => html`<button key=${file.path} type="button" onClick=${() => open(file)}>
    <code class="path">${file.path}</code>${marks(file, judged)}${file.folded ? tag(file.folded) : stat([file])}
  </button>`)}</div>`;
}
