// SPDX-License-Identifier: GPL-2.0
// What lies under the pointer, and the tooltip that describes it.
"use strict";

/** How many pixels from the pointer an event, or a narrow span, may be. */
const HIT_RADIUS = 4;

const tip = element("tip");
/** Counts the tooltips, so that a text that comes late is dropped. */
let tipNumber = 0;

/** @type {(row: Row, x: number) => number} */
function eventNear(row, x) {
	const event = nearestEvent(row.events, timeAt(x));

	return event >= 0 && Math.abs(xOf(events.time[event]) - x) <= HIT_RADIUS ? event : -1;
}

/** @type {(row: Row, x: number) => number} */
function spanNear(row, x) {
	const time = timeAt(x);
	let best = -1, least = HIT_RADIUS * timePerPixel();

	for (const lane of summary.switches ? [row.stalls, row.runs] : [row.stalls]) {
		const at = lowerBound(lane.spans, spans.to, time);

		for (const span of lane.spans.subarray(Math.max(at - 1, 0), at + 1)) {
			const distance = Math.max(spans.from[span] - time, time - spans.to[span]);

			if (distance < least)
				[best, least] = [span, distance];
		}
	}
	return best;
}

/** @param {number} span */
function describeSpan(span) {
	const length = duration(spans.to[span] - spans.from[span]);
	const task = taskName(spans.task[span]), cpu = `CPU ${spans.cpu[span]}`, lost = spans.lost.get(span);

	return [{
		[RUN]: `${task} ran for ${length} on ${cpu}`,
		[SEEN]: `${task} was seen for ${length} on ${cpu}; a switch is not in the recording`,
		[WOKEN]: `${task} was woken, and waited ${length} for ${cpu}`,
		[PREEMPTED]: `${task} was preempted, and waited ${length} for ${cpu}`,
		[LOST]: `${cpu} lost ${lost ? plural(lost, "event") : "events"} in ${length}`,
	}[spans.kind[span]], `${stamp(spans.from[span])} to ${stamp(spans.to[span])}`];
}

/** @param {number} event */
async function describeEvent(event) {
	return [`${summary.names[events.name[event]]} at ${stamp(events.time[event])}, ` +
		`in ${taskName(events.task[event])} on CPU ${events.cpu[event]}`, await textOf(event)];
}

/** @param {Row} row */
function describeRow(row) {
	return [row.isCpu ? `CPU ${row.id}` : taskName(row.id),
		`${summary.switches ? `busy for ${duration(row.busy)}, ` : ""}${plural(row.events.length, "event")}`,
		"Click to filter by it, and again to undo that."];
}

/** @type {(x: number, y: number) => Promise<string[]>} */
async function describe(x, y) {
	const row = rowAt(y);

	if (!row || x < NAME_WIDTH)
		return row ? describeRow(row) : [];
	const span = spanNear(row, x), event = eventNear(row, x);

	return [...span < 0 ? [] : describeSpan(span), ...event < 0 ? [] : await describeEvent(event)];
}

function hideTip() {
	tipNumber++;
	tip.hidden = true;
}

/** @param {MouseEvent} pointer */
async function showTip(pointer) {
	const number = ++tipNumber, { clientX, clientY } = pointer;
	const lines = await describe(...pointOf(pointer));

	if (number !== tipNumber)
		return;
	tip.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
	tip.hidden = !lines.length;
	tip.style.left = "0";
	tip.style.left = `${Math.max(Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8), 0)}px`;
	tip.style.top = `${Math.max(Math.min(clientY + 18, innerHeight - tip.offsetHeight - 8), 0)}px`;
}

/** @type {(pointer: MouseEvent) => [x: number, y: number]} */
function pointOf({ clientX, clientY }) {
	const { left, top } = plot.getBoundingClientRect();

	return [clientX - left, clientY - top];
}
