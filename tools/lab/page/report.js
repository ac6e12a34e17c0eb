// The page of `jkiln-lab report`. Each section has a card for each run, side by side and on the same scales.
/* global data, card, chart, element, section, table */
'use strict';

const {placeNames, runs} = data;
const colors = {
  interpreter: '#d55e00', profiling: '#e69f00', quick: '#56b4e9', surveying: '#0072b2', llvm: '#009e73',
  native: '#8a6bbe', runtime: '#a5adba',
};
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const longestMs = Math.max(...runs.map((run) => run.endMs));
const timeAxis = {label: 'seconds', type: 'linear', min: 0, max: longestMs / 1000, ticks: {includeBounds: false}};

function forEachRun(heading, note, content) {
  const title = (run) => (runs.length > 1 ? [element('h3', {}, run.title)] : []);
  section(heading, note, runs.map((run) => card(...title(run), content(run))));
}

function series(label, color, points, style) {
  return {label, data: points, backgroundColor: color, borderColor: color, borderWidth: 1.5, pointRadius: 0, ...style};
}

function overTime(run, values) {
  return values.map((y, slice) => ({x: (slice + 0.5) * run.timeline.sliceMs / 1000, y}));
}

function figures(run) {
  const wasted = run.compilations.filter((each) => each.payback === 'wasted');
  const entries = [
    ['policy', run.policy],
    [run.isCutOff ? 'until the log is cut off' : 'run time', `${(run.endMs / 1000).toFixed(2)} s`],
    ['compile CPU', `${(sum(run.compilations.map((each) => each.cpuMs)) / 1000).toFixed(2)} s`],
    ['compilations', run.compilations.filter((each) => !each.isRestored).length],
    ['from the store', run.compilations.filter((each) => each.isRestored).length],
    ['wasted', wasted.length],
    ['deoptimizations', sum(run.compilations.map((each) => each.exits.length))],
    ['interpreted', `${(100 * run.places[0] / (sum(run.places) || 1)).toFixed(0)}%`],
    ['collection pauses', `${run.pauseMs.toFixed(0)} ms`],
  ];
  return element('div', {className: 'figures'},
    ...entries.map(([label, value]) => element('div', {}, element('b', {}, value), label)));
}

function timeByTier(run) {
  const datasets = placeNames.map((name, place) => {
    const shares = run.timeline.places.map((slice) => 100 * slice[place] / sum(slice));
    const points = overTime(run, shares).filter(({y}) => !Number.isNaN(y));
    return series(name, colors[name], points, {fill: place === 0 ? 'origin' : '-1', borderWidth: 0});
  });
  return chart({type: 'line', datasets, x: timeAxis, y: {label: '% of samples', stacked: true, min: 0, max: 100}});
}

function compileTimeline(run) {
  const datasets = ['llvm', 'surveying', 'quick', 'profiling'].map((level) => {
    const points = run.compilations.filter((each) => each.level === level && !each.isRestored)
      .map((each) => ({x: each.ms / 1000, y: Math.max(each.cpuMs, 0.01), name: run.names[each.method]}));
    return series(level, colors[level], points, {pointRadius: 1.5, borderWidth: 0});
  });
  const tooltip = ({raw}) => `${raw.name}: ${raw.y} ms`;
  return chart({type: 'scatter', datasets, tooltip, x: timeAxis, y: {label: 'compile CPU (ms)', type: 'logarithmic'}});
}

function queueLengths(run) {
  const datasets = ['quick', 'llvm'].map((level, lane) =>
    series(level, colors[level], overTime(run, run.timeline.queues.map((lengths) => lengths[lane]))));
  return chart({type: 'line', datasets, x: timeAxis, y: {label: 'requests', min: 0, ticks: {precision: 0}}});
}

function cacheUse(run) {
  const points = run.compilations.filter((each) => !each.refusal)
    .map((each) => ({x: each.ms / 1000, y: each.cacheBytes / 1024})).sort((a, b) => a.x - b.x);
  const label = `in use, of ${(run.cacheBytes / 1024).toLocaleString('en')} KiB`;
  const datasets = [series(label, '#1b5fb8', points, {stepped: true})];
  return chart({type: 'line', datasets, x: timeAxis, y: {label: 'KiB', min: 0}});
}

function describe(run, compilation) {
  const entry = compilation.loop === null ? '' : `, for the loop at ${compilation.loop}`;
  const outcome = compilation.refusal ? `No code: ${compilation.refusal}.` :
    `${compilation.bytes} bytes; ran ${compilation.ranMs} ms and saved about ${compilation.savedMs} ms: ${compilation.payback}.`;
  const calls = compilation.calls.map(([depth, bci, callee, isInlined, reason, frequency]) =>
    element('div', {className: isInlined ? '' : 'called'},
      `${'  '.repeat(depth)}@${bci} ${isInlined ? 'inlined' : 'called'} (${reason}, ×${frequency}) ${run.names[callee]}`));
  const exits = compilation.exits.slice(0, 20).map((exit) =>
    element('div', {}, `Deoptimized at ${exit.ms} ms (${exit.reason}), at bytecode ${exit.bci} of ${run.names[exit.site]}`));
  const origin = compilation.isRestored ? 'Came from the store in' : `Waited ${compilation.waitedMs} ms and took`;
  return element('div', {},
    element('h3', {}, `${compilation.level}${entry}, at ${compilation.ms} ms`),
    element('div', {}, `${origin} ${compilation.cpuMs} ms. ${outcome}`),
    ...exits,
    compilation.retirement ? element('div', {}, `Retired: ${compilation.retirement}`) : '',
    element('div', {className: 'tree'}, ...calls));
}

function openMethod(run, method) {
  const compilations = run.compilations.filter((each) => each.method === method);
  const dialog = element('dialog', {onclose: () => dialog.remove()},
    element('form', {method: 'dialog'}, element('button', {}, 'Close')),
    element('h2', {}, run.names[method]),
    ...compilations.map((each) => describe(run, each)),
    compilations.length === 0 ? 'It was never compiled.' : '');
  document.body.append(dialog);
  dialog.showModal();
}

function withoutPackageAndTypes(name) {
  return name.replace(/^[^:]*\./, '').replace(/\([^(]*$/, '');
}

function methodColumn(run) {
  return {
    heading: 'Method',
    value: (row) => run.names[row.method],
    isName: true,
    shorten: withoutPackageAndTypes,
    open: (row) => openMethod(run, row.method),
  };
}

const timeColumn = {heading: 'Time', value: (row) => sum(row.places), digits: 0};
const levelColumn = {heading: 'Level', value: (row) => row.level};

function methods(run) {
  return table([
    methodColumn(run),
    timeColumn,
    {heading: 'Interp.', value: (row) => row.places[0], digits: 0},
    levelColumn,
    {heading: 'Compile', value: (row) => row.compileMs, digits: 1},
    {heading: 'Payback', value: (row) => row.payback},
  ], run.methods, 1);
}

function missed(run) {
  const missedColumn = {heading: 'Missed (ms)', value: (row) => row.missedMs, digits: 0};
  return table([methodColumn(run), missedColumn, timeColumn, levelColumn], run.methods.filter((row) => row.missedMs > 0), 1);
}

function wasted(run) {
  return table([
    methodColumn(run),
    {heading: 'Compile (ms)', value: (row) => row.cpuMs, digits: 1},
    {heading: 'Ran (ms)', value: (row) => row.ranMs, digits: 0},
    levelColumn,
    {heading: 'End', value: (row) => row.refusal || row.retirement},
  ], run.compilations.filter((row) => row.payback === 'wasted'), 1);
}

function deoptimizations(run) {
  const rows = run.compilations.flatMap(({method, level, exits}) => exits.map((exit) => ({method, level, ...exit})));
  return table([
    methodColumn(run),
    {heading: 'At (ms)', value: (row) => row.ms, digits: 0},
    levelColumn,
    {heading: 'Reason', value: (row) => row.reason},
  ], rows, 1);
}

function storedCode(run) {
  const restored = run.compilations.filter((each) => each.isRestored)
    .map(({method, level}) => ({method, level, reason: 'restored', subject: ''}));
  return table([
    methodColumn(run),
    levelColumn,
    {heading: 'Outcome', value: (row) => row.reason},
    {heading: 'Because of', value: (row) => row.subject, isName: true},
  ], [...restored, ...run.declined], 2);
}

function differences() {
  const times = new Map();
  runs.forEach((run, index) => run.methods.forEach((row) => {
    const name = run.names[row.method];
    if (!times.has(name)) times.set(name, runs.map(() => 0));
    times.get(name)[index] += sum(row.places);
  }));
  return table([
    {heading: 'Method', value: ([name]) => name, isName: true},
    {heading: 'Spread (ms)', value: ([, each]) => Math.max(...each) - Math.min(...each), digits: 0},
    ...runs.map((run, index) => ({heading: run.title, value: ([, each]) => each[index], digits: 0})),
  ], [...times], 1);
}

document.body.append(element('h1', {}, 'jkiln report'));
section('Summary', '', runs.map((run) => card(element('h3', {}, run.title), figures(run))));
forEachRun('Time by tier', 'Where the processor time of the program\'s own threads went.', timeByTier);
forEachRun('Compilations', 'Each dot is one, at the time when it ended.', compileTimeline);
forEachRun('Queues', 'The most requests that were waiting.', queueLengths);
forEachRun('Code cache', 'Retired code counts until it is freed.', cacheUse);
forEachRun('Methods', 'In milliseconds. Inlined code counts for its host. Click a name for its inlining trees.', methods);
if (runs.length > 1) section('Differences', 'The time of each method in each run.', [card(differences())]);
forEachRun('Hot methods missed', 'The best tier would have saved more than it cost, by an estimate.', missed);
forEachRun('Compilations wasted', 'They cost more than they saved, by an estimate.', wasted);
forEachRun('Deoptimizations', '', deoptimizations);
if (runs.some((run) => run.store)) {
  forEachRun('Code store', 'What came from it, and why the rest was declined.', storedCode);
}
