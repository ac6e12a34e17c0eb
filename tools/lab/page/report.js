// The page of `jkiln-lab report`. Each section has a card for each run, side by side and on the same scales. All that is
// said of a method comes in the data, in the words of `jkiln-lab explain`.
/* global data, card, chart, colors, element, flameGraph, methodButton, note, section, shortName, table */
'use strict';

const {placeNames, runs} = data;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const mostOfAll = (numbersOf) => runs.flatMap(numbersOf).reduce((most, number) => Math.max(most, number), 0);
const timeAxis = {
  label: 'seconds', type: 'linear', min: 0, max: mostOfAll((run) => run.endMs) / 1000, ticks: {includeBounds: false},
};

// A method is shown by its short name, unless another has the same.
function unpackMethods(run) {
  const bearers = new Map();
  run.methods = run.methods.map((row, method) => {
    const [title, stableName, parcel, selfMs, samples, ownMs, interpretedMs, calls, level, compileMs, payback, missedMs] = row;
    const shown = shortName(title);
    bearers.set(shown, (bearers.get(shown) || 0) + 1);
    return {
      method, title, shown, stableName, parcel, selfMs, samples, ownMs, interpretedMs, calls, level, compileMs, payback, missedMs,
    };
  });
  run.methods.filter(({shown}) => bearers.get(shown) > 1).forEach((each) => each.shown = each.title);
}

function forEachRun(heading, text, content) {
  const title = (run) => (runs.length > 1 ? [element('h3', {}, run.title)] : []);
  section(heading, text, runs.map((run) => card(...title(run), content(run))));
}

function series(label, color, points, style) {
  return {label, data: points, backgroundColor: color, borderColor: color, borderWidth: 1.5, pointRadius: 0, ...style};
}

function overTime(run, values) {
  return values.map((y, slice) => ({x: (slice + 0.5) * run.timeline.sliceMs / 1000, y}));
}

function findings(run) {
  if (run.findings.length === 0) return note('The log has no samples.');
  return element('ol', {className: 'findings'}, ...run.findings.map(({method, ms, text}, rank) =>
    element('li', {}, methodButton(run, method), ` ${text}`, rank === 0 ? '' : ` At stake: ${ms.toFixed(0)} ms.`)));
}

function figures(run) {
  const entries = [
    ['policy', run.policy],
    [run.isCutOff ? 'until the log is cut off' : 'run time', `${(run.endMs / 1000).toFixed(2)} s`],
    ['samples', run.sampleCount],
    ['compile CPU', `${(run.compileMs / 1000).toFixed(2)} s`],
    ['compilations', run.compiledCount],
    ['wasted', run.wasted.length],
    ['from the store', run.restoredCount],
    ['restoring', `${(run.restoreMs / 1000).toFixed(2)} s`],
    ['deoptimizations', sum(run.exits.map((each) => each.count))],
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
  const leastMs = 0.01;
  const datasets = ['llvm', 'surveying', 'quick', 'profiling'].map((level) => {
    const points = run.dots.filter((each) => each.level === level)
      .map((each) => ({x: each.ms / 1000, y: Math.max(each.cpuMs, leastMs), name: run.methods[each.method].shown}));
    return series(level, colors[level], points, {pointRadius: 1.5, borderWidth: 0});
  });
  const max = 10 ** Math.ceil(Math.log10(mostOfAll(({dots}) => dots.map((each) => each.cpuMs)) + 1));
  const tooltip = ({raw}) => `${raw.name}: ${raw.y} ms`;
  const y = {label: 'compile CPU (ms)', type: 'logarithmic', min: leastMs, max};
  return chart({type: 'scatter', datasets, tooltip, x: timeAxis, y});
}

function queueLengths(run) {
  const datasets = ['quick', 'llvm'].map((level, lane) =>
    series(level, colors[level], overTime(run, run.timeline.queues.map((lengths) => lengths[lane]))));
  const max = mostOfAll(({timeline}) => timeline.queues.flat()) + 1;
  return chart({type: 'line', datasets, x: timeAxis, y: {label: 'requests', min: 0, max, ticks: {precision: 0}}});
}

function cacheUse(run) {
  const points = overTime(run, run.timeline.cacheBytes.map((bytes) => Math.round(bytes / 1024))).filter(({y}) => y > 0);
  const label = `in use, of ${(run.cacheBytes / 1024).toLocaleString('en')} KiB`;
  const datasets = [series(label, '#1b5fb8', points, {stepped: true})];
  const max = Math.ceil(mostOfAll(({timeline}) => timeline.cacheBytes) / 1000) + 1;
  return chart({type: 'line', datasets, x: timeAxis, y: {label: 'KiB', min: 0, max, ticks: {includeBounds: false}}});
}

const textColumn = (heading, key, wraps) => ({heading, value: (row) => row[key], wraps});
const numberColumn = (heading, key, digits = 0) => ({heading, value: (row) => row[key], digits});

// Each row names a method, and the first of `columns` orders them.
function methodTable(run, rows, ...columns) {
  const names = {
    heading: 'Method',
    isName: true,
    value: (row) => run.methods[row.method].title,
    show: (row) => methodButton(run, row.method),
  };
  return table([names, ...columns], rows, 1);
}

function methods(run) {
  return methodTable(run, run.methods, numberColumn('Self', 'selfMs'), numberColumn('Samples', 'samples'),
    numberColumn('Own code', 'ownMs'), numberColumn('Interp.', 'interpretedMs'), numberColumn('Calls', 'calls'),
    textColumn('Level', 'level'), numberColumn('Compile', 'compileMs', 1), textColumn('Payback', 'payback'));
}

function lines(run) {
  return methodTable(run, run.lines, numberColumn('Time (ms)', 'ms'), numberColumn('Samples', 'samples'),
    textColumn('Line', 'line'));
}

function missed(run) {
  return methodTable(run, run.methods.filter((row) => row.missedMs > 0), numberColumn('Missed (ms)', 'missedMs'),
    numberColumn('Own code (ms)', 'ownMs'), textColumn('Level', 'level'));
}

function wasted(run) {
  return methodTable(run, run.wasted, numberColumn('Compile (ms)', 'cpuMs', 1), numberColumn('Samples', 'samples'),
    textColumn('Level', 'level'), textColumn('Its end', 'end', true),
    {heading: 'The method in all', value: (row) => run.methods[row.method].payback.split(',')[0]});
}

function deoptimizations(run) {
  return methodTable(run, run.exits, numberColumn('Times', 'count'), textColumn('Why', 'why', true));
}

function storedCode(run) {
  return methodTable(run, run.stored, textColumn('Level', 'level'), textColumn('Outcome', 'outcome', true));
}

// Counts of samples vary by their square root, so a difference is clear once it is twice that of their sum.
function differences() {
  const rows = new Map();
  runs.forEach((run, index) => run.methods.filter(({samples}) => samples > 0).forEach(({stableName, selfMs, samples}) => {
    if (!rows.has(stableName)) rows.set(stableName, {name: stableName, times: runs.map(() => ({ms: 0, samples: 0}))});
    const time = rows.get(stableName).times[index];
    time.ms += selfMs;
    time.samples += samples;
  }));
  for (const row of rows.values()) {
    const [least, ...others] = [...row.times].sort((a, b) => a.ms - b.ms);
    const most = others.pop();
    row.spread = most.ms - least.ms;
    row.doubt = 2 * (most.ms + least.ms) / Math.sqrt(most.samples + least.samples);
  }
  const timeColumn = (run, index) => ({
    heading: run.title,
    digits: 0,
    value: ({times}) => times[index].ms,
    show: ({times}) => `${times[index].ms.toFixed(0)} (${times[index].samples})`,
  });
  return table([
    {heading: 'Method', value: ({name}) => name, isName: true},
    {...numberColumn('Spread (ms)', 'spread'), show: ({spread, doubt}) => `${spread.toFixed(0)} ± ${doubt.toFixed(0)}`},
    {heading: 'Verdict', value: ({spread, doubt}) => (spread > doubt ? 'differs' : 'may be chance')},
    ...runs.map(timeColumn),
  ], [...rows.values()], 1);
}

runs.forEach(unpackMethods);
document.body.append(element('h1', {}, 'jkiln report'));
forEachRun('Findings', 'Click a name for the method\'s story and code. At stake is the time that is spent where a trouble is.',
  findings);
section('Summary', '', runs.map((run) => card(element('h3', {}, run.title), figures(run))));
forEachRun('Methods', 'In milliseconds. Self is the time of its own instructions, also where they are inlined. ' +
  'Own code is that of its compiled code, with all that is inlined there. Level is where it ended.', methods);
forEachRun('Lines', 'The hottest lines of source.', lines);
forEachRun('Flame graph', 'Callers are above callees, coloured by the tier that they mostly ran in. ' +
  'Hatched ones are inlined. Click one to enlarge it.', flameGraph);
forEachRun('Time by tier', 'Where the processor time of the program\'s own threads went.', timeByTier);
forEachRun('Compilations', 'Each dot is one of the 3,000 costliest, at the time when it ended.', compileTimeline);
forEachRun('Queues', 'The most requests that were waiting.', queueLengths);
forEachRun('Code cache', 'Retired code counts until it is freed.', cacheUse);
if (runs.length > 1) {
  section('Differences', 'The self time of each method in each run, and in brackets the samples that it rests on.',
    [card(differences())]);
}
forEachRun('Hot methods missed', 'The best tier would have saved more than it cost, by an estimate.', missed);
forEachRun('Compilations wasted', 'Each cost more than it saved, by an estimate. The method\'s others may have made up for it.',
  wasted);
forEachRun('Deoptimizations', '', deoptimizations);
if (runs.some((run) => run.store)) {
  forEachRun('Code store', 'What came from it, and why the rest was declined.', storedCode);
}
