// SPDX-License-Identifier: GPL-2.0
// What is shown: the rows that pass the filters, the range of time, the markers.
"use strict";

/**
 * Spans that do not overlap, in order.
 * @typedef {object} Lane
 * @property {Uint32Array} spans
 * @property {Float64Array} [before] prefix sums of their lengths
 */

/**
 * @typedef {object} Row
 * @property {boolean} isCpu
 * @property {number} id of the CPU or the task
 * @property {Lane} runs
 * @property {Lane} stalls a task's waits, or a CPU's lost events
 * @property {Uint32Array} events those that pass the filters
 * @property {number} busy its time in runs
 */

/** @typedef {{time: number, event: number}} Marker event is -1 between events */

const SHORTEST_VIEW = 20;

const model = {
	/** @type {Record<string, Set<number>>} an empty set lets everything pass */
	chosen: { cpus: new Set(), tasks: new Set(), names: new Set() },
	cpus: /** @type {Row[]} */ ([]),
	tasks: /** @type {Row[]} */ ([]),
	/** The rows and the events that pass the filters. */
	rows: /** @type {Row[]} */ ([]),
	events: new Uint32Array(),
	from: 0,
	to: 1,
	/** @type {(Marker | null)[]} A and B */
	markers: [null, null],
};

/**
 * The first index in the list, from low on, whose time is at least this one.
 * @param {Uint32Array} list
 * @param {Float64Array} times
 * @param {number} time
 */
function lowerBound(list, times, time, low = 0) {
	let high = low;

	/* The next pixel's answer is near the last one's, so look there first. */
	for (let stride = 1; high < list.length && times[list[high]] < time; stride *= 2) {
		low = high + 1;
		high += stride;
	}
	high = Math.min(high, list.length);
	while (low < high) {
		const middle = (low + high) >>> 1;

		if (times[list[middle]] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/**
 * The event of the list that is nearest to a time, or -1.
 * @type {(list: Uint32Array, time: number) => number}
 */
function nearestEvent(list, time) {
	const at = lowerBound(list, events.time, time);

	if (at === list.length || (at && time - events.time[list[at - 1]] < events.time[list[at]] - time))
		return list[at - 1] ?? -1;
	return list[at];
}

/**
 * Sorts items into groups by their keys, and keeps their order.
 * @type {(items: Uint32Array, keys: Uint32Array, count: number) => Uint32Array[]}
 */
function groupBy(items, keys, count) {
	const next = new Uint32Array(count + 1);
	const sorted = new Uint32Array(items.length);

	for (let i = 0; i < items.length; i++)
		next[keys[items[i]] + 1]++;
	for (let key = 0; key < count; key++)
		next[key + 1] += next[key];
	const groups = Array.from({ length: count }, (_, key) => sorted.subarray(next[key], next[key + 1]));

	for (let i = 0; i < items.length; i++)
		sorted[next[keys[items[i]]]++] = items[i];
	return groups;
}

/** @type {(count: number, test: (index: number) => unknown) => Uint32Array} */
function indicesWhere(count, test) {
	const found = new Uint32Array(count);
	let length = 0;

	for (let i = 0; i < count; i++) {
		if (test(i))
			found[length++] = i;
	}
	return found.subarray(0, length);
}

/** @param {Lane} lane */
function totalsOf(lane) {
	if (!lane.before) {
		lane.before = new Float64Array(lane.spans.length + 1);
		for (let i = 0; i < lane.spans.length; i++)
			lane.before[i + 1] = lane.before[i] + spans.to[lane.spans[i]] - spans.from[lane.spans[i]];
	}
	return lane.before;
}

/** @type {(isCpu: boolean, runs: Uint32Array, stalls: Uint32Array) => Row[]} */
function makeRows(isCpu, runs, stalls) {
	const keys = isCpu ? spans.cpu : spans.task;
	const count = isCpu ? summary.cpus : summary.tasks.length;
	const stallsOf = groupBy(stalls, keys, count);

	return groupBy(runs, keys, count).map((own, id) => {
		const lane = { spans: own };

		return { isCpu, id, runs: lane, stalls: { spans: stallsOf[id] }, events: new Uint32Array(),
			busy: totalsOf(lane)[own.length] };
	});
}

function buildModel() {
	const { kind } = spans;
	const runs = indicesWhere(summary.spans, (i) => kind[i] === RUN || kind[i] === SEEN);
	const waits = indicesWhere(summary.spans, (i) => kind[i] === WOKEN || kind[i] === PREEMPTED);

	model.cpus = makeRows(true, runs, Uint32Array.from(spans.lost.keys()));
	model.tasks = makeRows(false, runs, waits);
}

/** @type {(filter: string, id: number) => boolean} */
const passes = (filter, id) => !model.chosen[filter].size || model.chosen[filter].has(id);

/** @type {(filter: string, length: number) => Uint8Array} */
const maskOf = (filter, length) => Uint8Array.from({ length }, (_, id) => Number(passes(filter, id)));

/** @type {(a: Row, b: Row) => number} */
const busiestFirst = (a, b) => b.busy - a.busy || b.events.length - a.events.length;

function applyFilters() {
	const cpus = maskOf("cpus", summary.cpus);
	const tasks = maskOf("tasks", summary.tasks.length);
	const names = maskOf("names", summary.names.length);
	/** @param {Row} row */
	const usedCpus = (row) => row.events.length || row.runs.spans.some((span) => cpus[spans.cpu[span]]);

	model.events = indicesWhere(summary.events, (i) =>
		cpus[events.cpu[i]] & names[events.name[i]] & (tasks[events.task[i]] | tasks[events.subject[i]]));
	groupBy(model.events, events.cpu, cpus.length).forEach((own, id) => model.cpus[id].events = own);
	groupBy(model.events, events.task, tasks.length).forEach((own, id) => model.tasks[id].events = own);
	model.rows = model.cpus.filter((row) => cpus[row.id]).concat(model.tasks
		.filter((row) => row.id && tasks[row.id] && (model.chosen.tasks.size || usedCpus(row)))
		.sort(busiestFirst));
}

const lastTime = () => events.time[summary.events - 1] ?? 0;

/**
 * Shows that range of time, or the nearest one that lies within the recording.
 * @type {(from: number, length: number) => void}
 */
function setView(from, length) {
	const margin = Math.max(lastTime() / 100, SHORTEST_VIEW);

	length = Math.min(Math.max(length, SHORTEST_VIEW), lastTime() + 2 * margin);
	model.from = Math.min(Math.max(from, -margin), lastTime() + margin - length);
	model.to = model.from + length;
}

/** The longest wait after a wake-up that passes the filters, or -1. */
function longestWait() {
	let best = -1, longest = 0;

	for (const row of model.rows) {
		for (const span of row.stalls.spans) {
			const length = spans.to[span] - spans.from[span];

			if (length > longest && spans.kind[span] === WOKEN && passes("cpus", spans.cpu[span]))
				[best, longest] = [span, length];
		}
	}
	return best;
}
