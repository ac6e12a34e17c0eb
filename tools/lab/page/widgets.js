// What the pages are made of. Text reaches the document only as text nodes, so no name is ever markup.
/* exported data, card, chart, note, section, table */
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function card(...children) {
  return element('div', {className: 'card'}, ...children);
}

function note(text) {
  return element('p', {className: 'note'}, text);
}

function section(heading, text, cards) {
  document.body.append(element('section', {}, element('h2', {}, heading), note(text),
    element('div', {className: 'runs'}, ...cards)));
}

// `x` and `y` are Chart.js scales, with `label` for their title.
function chart({type, labels, datasets, x, y, tooltip, isTall}) {
  const canvas = element('canvas', {});
  const scale = ({label, ...rest}) => ({title: {display: true, text: label}, ...rest});
  const options = {
    animation: false,
    maintainAspectRatio: false,
    scales: {x: scale(x), y: scale(y)},
    plugins: {legend: {labels: {boxWidth: 12}}, tooltip: tooltip ? {callbacks: {label: tooltip}} : {}},
  };
  // It measures its parent, which by then is in the document.
  queueMicrotask(() => new Chart(canvas, {type, data: {labels, datasets}, options}));
  return element('div', {className: isTall ? 'chart tall' : 'chart'}, canvas);
}

// Both `Class.method` and `Class::method` find a method.
function searchable(text) {
  return text.toLowerCase().replace(/::/g, '.');
}

// A column has a `heading` and a `value` of each row. With `digits` it holds numbers. Its `show` may give other content
// than the value. The one with `isName` is searched, for each of the words that are typed, and one with `wraps` is prose.
function table(columns, rows, sortedBy) {
  const pageLength = 15;
  const view = {column: columns[sortedBy], direction: -1, length: pageLength};
  const names = columns.find((column) => column.isName);
  const entries = rows.map((row) => ({row, name: searchable(names.value(row))}));
  const search = element('input', {type: 'search', placeholder: 'Search', ariaLabel: 'Search', oninput: show});
  const body = element('tbody', {});
  const nothing = note('Nothing matches.');
  const more = element('button', {onclick: showMore});
  const headings = columns.map((column) => element('th', {className: classOf(column)},
    element('button', {onclick: () => sortBy(column)}, column.heading)));

  function classOf(column) {
    if (column.digits !== undefined) return 'number';
    return column.isName ? 'name' : (column.wraps ? 'prose' : '');
  }

  function cellOf(column, row) {
    const value = column.value(row);
    const text = column.digits === undefined ? value : value.toFixed(column.digits);
    return element('td', {className: classOf(column), title: column.isName ? text : ''}, column.show ? column.show(row) : text);
  }

  function sortBy(column) {
    const firstDirection = column.digits === undefined ? 1 : -1;
    view.direction = view.column === column ? -view.direction : firstDirection;
    view.column = column;
    sort();
  }

  function sort() {
    entries.forEach((entry) => entry.key = view.column.value(entry.row));
    entries.sort((a, b) => view.direction * ((a.key > b.key) - (a.key < b.key)));
    const order = view.direction < 0 ? 'descending' : 'ascending';
    headings.forEach((heading, index) => heading.setAttribute('aria-sort', columns[index] === view.column ? order : 'none'));
    show();
  }

  function showMore() {
    view.length = Math.min(view.length * 4, view.length + 1000);
    show();
  }

  function show() {
    const words = searchable(search.value).split(/\s+/);
    const found = entries.filter(({name}) => words.every((word) => name.includes(word)));
    body.replaceChildren(...found.slice(0, view.length).map(({row}) =>
      element('tr', {}, ...columns.map((column) => cellOf(column, row)))));
    nothing.hidden = found.length !== 0;
    more.hidden = found.length <= view.length;
    more.textContent = `Show more of ${found.length}`;
  }

  if (rows.length === 0) return note('None.');
  sort();
  const head = element('thead', {}, element('tr', {}, ...headings));
  return element('div', {}, search, element('table', {}, head, body), nothing, more);
}
