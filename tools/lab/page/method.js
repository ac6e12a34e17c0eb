// One method of a report: its name, and the dialog with its story and its code.
/* global element, note */
/* exported methodButton, shortName */
'use strict';

const primitiveNames = {B: 'byte', C: 'char', D: 'double', F: 'float', I: 'int', J: 'long', S: 'short', Z: 'boolean'};

// As in source code, and without packages: HashMap.getNode(Object).
function shortName(title) {
  const parts = /^(?:[^:/]*\.)?([^:]*)::([^(]*)\(([^)]*)\)\S*(.*)$/s.exec(title);
  if (!parts) return title;
  const [, holder, name, descriptor, loader] = parts;
  const parameters = [...descriptor.matchAll(/(\[*)(?:L(?:[^;]*\/)?([^;]*);|(\w))/g)]
    .map(([, brackets, klass, primitive]) => (klass || primitiveNames[primitive]) + '[]'.repeat(brackets.length));
  return `${holder}.${name}(${parameters.join(', ')})${loader}`;
}

async function openParcel(run, number) {
  const bytes = Uint8Array.from(atob(run.parcels[number]), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip'))).json();
}

// Its content is made when it is first opened.
function fold(title, isOpen, makeContent) {
  const details = element('details', {open: isOpen}, element('summary', {}, title));
  details.ontoggle = () => details.open && details.children.length === 1 && details.append(makeContent());
  details.ontoggle();
  return details;
}

function sentenceOf([ms, text, details]) {
  const line = element('div', {className: 'sentence'}, ms === null ? '' : element('time', {}, `${ms.toFixed(1)} ms`), text);
  if (details.length === 0) return line;
  const tree = () => element('div', {className: 'tree'}, ...details.map((detail) =>
    element('div', {className: detail.trimStart().startsWith('calls ') ? 'called' : ''}, detail)));
  line.append(fold(`${details.length} ${details.length === 1 ? 'line' : 'lines'}`, details.length <= 12, tree));
  return line;
}

// A row has a label, a text, a time and notes. In place of rows there may be the reason why there are none.
function listing(rows) {
  if (typeof rows === 'string') return note(rows);
  const mostMs = rows.reduce((most, [, , ms]) => Math.max(most, ms), 0);
  const body = element('tbody', {});
  for (const [label, text, ms, notes] of rows) {
    const row = element('tr', {className: ms > 0 && ms === mostMs ? 'hottest' : ''},
      element('td', {className: 'number'}, ms > 0 ? `${ms.toFixed(0)} ms` : ''),
      element('td', {className: 'number label'}, label),
      element('td', {className: 'code'}, text, ...notes.map((each) => element('div', {className: 'remark'}, each))));
    if (ms > 0) row.style.background = `rgba(230, 100, 0, ${0.08 + 0.3 * ms / mostMs})`;
    body.append(row);
  }
  return element('div', {className: 'listing'}, element('table', {}, body));
}

function codeOf({view, places}) {
  const placeRows = places.map(([bci, notes]) => [`bytecode ${bci}`, '', 0, notes]);
  const byPlace = places.length === 0 ? [] : [fold('What happened at each place', true, () => listing(placeRows))];
  if (!view) return [...byPlace, note('The page has the code of the hottest methods only; `jkiln-lab dump` shows any.')];
  const hasSource = typeof view.source !== 'string';
  const machineCode = typeof view.code === 'string' ? [fold('Machine code', false, () => note(view.code))] :
    view.code.map(({title, rows}) => fold(`Machine code: ${title}`, false, () => listing(rows)));
  return [
    fold('Source', true, () => listing(view.source)),
    fold('Bytecode', !hasSource, () => listing(view.bytecode)),
    ...(typeof view.bytecode === 'string' ? byPlace : []),
    ...machineCode,
  ];
}

async function openMethod(run, index) {
  const method = run.methods[index];
  const details = (await openParcel(run, method.parcel))[index];
  const sentences = (isTimed) => details.story.filter(([ms]) => (ms !== null) === isTimed).map(sentenceOf);
  const history = sentences(true);
  const dialog = element('dialog', {onclose: () => dialog.remove()},
    element('form', {method: 'dialog'}, element('button', {}, 'Close')),
    element('h2', {}, method.title),
    ...sentences(false),
    ...codeOf(details),
    history.length === 0 ? '' : fold('History', true, () => element('div', {}, ...history)));
  document.body.append(dialog);
  dialog.showModal();
}

function methodButton(run, index) {
  const {title, shown} = run.methods[index];
  const parts = shown.split(/(?=[.(])/).flatMap((part) => [part, element('wbr', {})]);
  return element('button', {className: 'method', title, onclick: () => openMethod(run, index)}, ...parts);
}
