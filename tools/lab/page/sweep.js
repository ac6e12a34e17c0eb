// The plot of `jkiln-lab sweep`. Its data are the rows of --json.
/* global data, card, chart, element, section, table */
'use strict';

const labels = data.map((row) => row.policy);

function bars(label, backgroundColor, valueOf) {
  return {label, backgroundColor, data: data.map(valueOf)};
}

function plot(unit, datasets) {
  return card(chart({type: 'bar', labels, datasets, x: {label: 'policy'}, y: {label: unit, min: 0}, isTall: true}));
}

document.body.append(element('h1', {}, 'jkiln sweep'));
section('Time', 'Geometric means. A pale bar is the 95% confidence interval of the time.', [plot('seconds', [
  {type: 'line', label: 'time', borderColor: '#1b5fb8', backgroundColor: '#1b5fb8', data: data.map((row) => row.seconds)},
  bars('interval', '#b9d0f0', (row) => [row.secondsLow || row.seconds, row.secondsHigh || row.seconds]),
  bars('compile CPU', '#e69f00', (row) => row.compileCpuSeconds),
])]);
section('Compilations', 'Means over the runs.', [plot('count', [
  bars('quick', '#56b4e9', (row) => row.quick),
  bars('llvm', '#009e73', (row) => row.llvm),
  bars('wasted', '#d55e00', (row) => row.wasted),
])]);
section('Figures', '', [card(table([
  {heading: 'Policy', value: (row) => row.policy, isName: true},
  {heading: 'Time (s)', value: (row) => row.seconds, digits: 3},
  {heading: 'CPU (s)', value: (row) => row.cpuSeconds, digits: 3},
  {heading: 'Compile CPU (s)', value: (row) => row.compileCpuSeconds, digits: 3},
  {heading: 'Wasted', value: (row) => row.wasted, digits: 0},
], data, 1))]);
