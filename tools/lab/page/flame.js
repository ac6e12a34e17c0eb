// The flame graph of a report. Callers are above their callees.
/* global data, element, methodButton, note */
/* exported colors, flameGraph */
'use strict';

const colors = {
  interpreter: '#d55e00', profiling: '#e69f00', quick: '#56b4e9', surveying: '#3d95c9', llvm: '#2cb58f',
  native: '#a58bd1', runtime: '#a5adba',
};

function flameTree(rows) {
  const path = [{method: null, ms: 0, callees: []}];
  for (const [depth, method, place, isInlined, ms] of rows) {
    const caller = path[depth];
    path[depth + 1] = {caller, method, place: data.placeNames[place], isInlined, ms, callees: []};
    caller.callees.push(path[depth + 1]);
    if (depth === 0) caller.ms += ms;
  }
  return path[0];
}

function flameGraph(run) {
  const rowPixels = 18;
  const leastShare = 0.003;
  const root = flameTree(run.flame);
  const boxes = element('div', {});
  const caption = element('div', {className: 'caption'});
  const nameOf = (node) => (node.method === null ? 'the VM itself' : run.methods[node.method].shown);

  function draw(node, left, depth, wholeMs) {
    const how = node.isInlined ? `inlined in ${node.place} code` : node.place;
    const box = element('button', {className: node.isInlined ? 'inlined' : '', onclick: () => zoomTo(node),
      title: `${nameOf(node)}: ${node.ms.toFixed(0)} ms, ${how}`}, nameOf(node));
    Object.assign(box.style, {left: `${100 * left / wholeMs}%`, width: `${100 * node.ms / wholeMs}%`,
      top: `${depth * rowPixels}px`, backgroundColor: colors[node.place]});
    boxes.append(box);
    return drawCallees(node, left, depth + 1, wholeMs);
  }

  // Gives the number of rows.
  function drawCallees(node, left, depth, wholeMs) {
    let rows = depth;
    for (const callee of node.callees.filter(({ms}) => ms >= leastShare * wholeMs)) {
      rows = Math.max(rows, draw(callee, left, depth, wholeMs));
      left += callee.ms;
    }
    return rows;
  }

  function zoomTo(node) {
    boxes.replaceChildren();
    const rows = node === root ? drawCallees(node, 0, 0, node.ms) : draw(node, 0, 0, node.ms);
    boxes.style.height = `${rows * rowPixels}px`;
    caption.replaceChildren(...(node === root ? [] : [
      element('button', {onclick: () => zoomTo(root)}, 'All'),
      element('button', {onclick: () => zoomTo(node.caller)}, 'Caller'),
      node.method === null ? nameOf(node) : methodButton(run, node.method),
    ]));
  }

  if (root.ms === 0) return note('The log has no samples.');
  zoomTo(root);
  const legend = element('div', {className: 'legend'}, ...Object.entries(colors).map(([place, color]) =>
    element('span', {style: `border-color: ${color}`}, place)));
  return element('div', {}, legend, caption, element('div', {className: 'flame'}, boxes));
}
