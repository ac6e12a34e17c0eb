// The plot of `jkiln-lab sweep`. Its rows are those of --json.
/* global data, card, chart, element, note, section, table */
'use strict';

const {program, runs, rows} = data;
const labels = rows.map((row) => row.policy);

function bars(label, backgroundColor, valueOf) {
  return {label, backgroundColor, data: rows.map(valueOf)};
}

function plot(unit, digits, datasets) {
  const tooltip = ({dataset, raw}) => `${dataset.label}: ${[raw].flat().map((each) => each.toFixed(digits)).join(' to ')}`;
  return card(chart({type: 'bar', labels, datasets, tooltip, x: {label: 'policy'}, y: {label: unit, min: 0}, isTall: true}));
}

function estimate(heading, key) {
  const interval = (row) => ` [${row[`${key}Low`].toFixed(3)}, ${row[`${key}High`].toFixed(3)}]`;
  return {heading, digits: 3, value: (row) => row[key], show: (row) => row[key].toFixed(3) + (runs > 1 ? interval(row) : '')};
}

document.body.append(element('h1', {}, 'jkiln sweep'), note(program));
section('Time', 'Geometric means. A pale bar is the 95% confidence interval of the time.', [plot('seconds', 3, [
  {type: 'line', label: 'time', borderColor: '#1b5fb8', backgroundColor: '#1b5fb8', data: rows.map((row) => row.seconds)},
  bars('interval', '#b9d0f0', (row) => [row.secondsLow || row.seconds, row.secondsHigh || row.seconds]),
  bars('compile CPU', '#e69f00', (row) => row.compileCpuSeconds),
])]);
section('Compilations', 'Means over the runs.', [plot('count', 0, [
  bars('quick', '#56b4e9', (row) => row.quick),
  bars('llvm', '#009e73', (row) => row.llvm),
  bars('wasted', '#d55e00', (row) => row.wasted),
])]);
section('Figures', runs > 1 ? 'With 95% confidence intervals.' : 'One run gives no interval.', [card(table([
  {heading: 'Policy', value: (row) => row.policy, isName: true},
  estimate('Time (s)', 'seconds'),
  estimate('CPU (s)', 'cpuSeconds'),
  {heading: 'Compile CPU (s)', value: (row) => row.compileCpuSeconds, digits: 3},
  {heading: 'Wasted', value: (row) => row.wasted, digits: 0},
  {heading: 'Runs', value: () => runs, digits: 0},
  {heading: 'Program', value: () => program, wraps: true},
], rows, 1))]);
