// What the pages are made of. Text reaches the document only as text nodes, so no name is ever markup.
/* exported data, card, chart, section, table */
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

function section(heading, note, cards) {
  document.body.append(element('h2', {}, heading), element('p', {className: 'note'}, note),
    element('div', {className: 'runs'}, ...cards));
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

// A column has a `heading` and a `value` of each row. With `digits` it holds numbers. One with `isName` is
// searched, is shown by way of its `shorten`, and has its `open` called with a row that is clicked.
function table(columns, rows, sortedBy) {
  const pageLength = 15;
  const view = {column: columns[sortedBy], direction: -1, length: pageLength};
  const names = columns.find((column) => column.isName);
  const search = element('input', {type: 'search', placeholder: 'Search', ariaLabel: 'Search', oninput: show});
  const body = element('tbody', {});
  const more = element('button', {onclick: showMore});
  const headings = columns.map((column) => element('th', {className: classOf(column)},
    element('button', {onclick: () => sortBy(column)}, column.heading)));

  function classOf(column) {
    return column.digits === undefined ? (column.isName ? 'name' : '') : 'number';
  }

  function cellOf(column, row) {
    const value = column.value(row);
    const text = column.digits === undefined ? value : value.toFixed(column.digits);
    const shown = column.shorten ? column.shorten(text) : text;
    const content = column.open ? element('button', {onclick: () => column.open(row)}, shown) : shown;
    return element('td', {className: classOf(column), title: column.isName ? text : ''}, content);
  }

  function sortBy(column) {
    const firstDirection = column.digits === undefined ? 1 : -1;
    view.direction = view.column === column ? -view.direction : firstDirection;
    view.column = column;
    show();
  }

  function showMore() {
    view.length *= 4;
    show();
  }

  function show() {
    const wanted = search.value.toLowerCase();
    const found = rows.filter((row) => names.value(row).toLowerCase().includes(wanted));
    const keyOf = view.column.value;
    found.sort((a, b) => view.direction * ((keyOf(a) > keyOf(b)) - (keyOf(a) < keyOf(b))));
    body.replaceChildren(...found.slice(0, view.length).map((row) =>
      element('tr', {}, ...columns.map((column) => cellOf(column, row)))));
    const order = view.direction < 0 ? 'descending' : 'ascending';
    headings.forEach((heading, index) => heading.setAttribute('aria-sort', columns[index] === view.column ? order : 'none'));
    more.hidden = found.length <= view.length;
    more.textContent = `Show more of ${found.length}`;
  }

  if (rows.length === 0) return element('p', {className: 'note'}, 'None.');
  show();
  const head = element('thead', {}, element('tr', {}, ...headings));
  return element('div', {}, search, element('table', {}, head, body), more);
}
