// SPDX-License-Identifier: GPL-2.0
// The recording, as ../html.c packs it. Its text is untrusted, so it only ever
// goes to textContent, to a title and to the canvas. A time is a whole number of
// nanoseconds since the first event.
"use strict";

/**
 * @typedef {object} Summary
 * @property {string} title
 * @property {string} start the first timestamp, which may be too large for a number
 * @property {string} [unit] of all times, if that is not nanoseconds
 * @property {number} events
 * @property {number} spans
 * @property {number} switches
 * @property {number} cpus
 * @property {number} block the events in each block
 * @property {string[]} names of the events
 * @property {string[]} flags
 * @property {[pid: number, name: string][]} tasks idle is the first
 */

const [RUN, SEEN, WOKEN, PREEMPTED, LOST] = [0, 1, 2, 3, 4];
const KEPT_BLOCKS = 64;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Summary} */
const summary = JSON.parse(element("summary").textContent ?? "");
const firstStamp = BigInt(summary.start);

const events = {
	time: new Float64Array(summary.events),
	cpu: new Uint32Array(summary.events),
	task: new Uint32Array(summary.events),
	/** The task that it wakes or switches to, or else its own. */
	subject: new Uint32Array(summary.events),
	name: new Uint32Array(summary.events),
	flags: new Uint32Array(summary.events),
};

const spans = {
	from: new Float64Array(summary.spans),
	to: new Float64Array(summary.spans),
	kind: new Uint8Array(summary.spans),
	cpu: new Uint32Array(summary.spans),
	task: new Uint32Array(summary.spans),
	/** @type {Map<number, number>} how many events, by span; 0 if not known */
	lost: new Map(),
};

const textBlocks = document.querySelectorAll("script.texts");
/** @type {Map<number, Promise<string[]>>} an LRU cache, oldest first */
const unpackedTexts = new Map();

/**
 * A block is deflated, and then in base64.
 * @param {Element} block
 */
async function unpack(block) {
	const letters = atob(block.textContent ?? "");
	const bytes = new Uint8Array(letters.length);
	/** @type {TransformStream<Uint8Array, Uint8Array>} */
	const inflater = new (Reflect.get(window, "DecompressionStream"))("deflate");
	const writer = inflater.writable.getWriter();

	for (let i = 0; i < bytes.length; i++)
		bytes[i] = letters.charCodeAt(i);
	writer.write(bytes);
	writer.close();
	return new Uint8Array(await new Response(inflater.readable).arrayBuffer());
}

/**
 * Calls take for each row of six numbers in the blocks of a class. The numbers
 * are varints, and the first of a row is the time since the previous row.
 * @param {string} name
 * @param {(index: number, time: number, row: Float64Array) => void} take
 */
async function readRows(name, take) {
	const blocks = await Promise.all([...document.querySelectorAll(`script.${name}`)].map(unpack));
	const row = new Float64Array(6);
	let index = 0, time = 0;

	for (const bytes of blocks) {
		for (let at = 0; at < bytes.length;) {
			for (let column = 0; column < row.length; column++) {
				let value = 0, scale = 1;

				for (; bytes[at] >= 128; scale *= 128)
					value += (bytes[at++] - 128) * scale;
				row[column] = value + bytes[at++] * scale;
			}
			take(index++, time += row[0], row);
		}
	}
}

async function loadRecording() {
	await readRows("events", (i, time, row) => {
		events.time[i] = time;
		events.cpu[i] = row[1];
		events.task[i] = row[2];
		events.subject[i] = row[3];
		events.name[i] = row[4];
		events.flags[i] = row[5];
	});
	await readRows("spans", (i, time, row) => {
		spans.to[i] = time - row[1];
		spans.from[i] = spans.to[i] - row[2];
		spans.kind[i] = row[3];
		spans.cpu[i] = row[4];
		if (row[3] === LOST)
			spans.lost.set(i, row[5]);
		else
			spans.task[i] = row[5];
	});
}

/** @param {number} event */
async function textOf(event) {
	const number = Math.floor(event / summary.block);
	const texts = unpackedTexts.get(number) ??
		unpack(textBlocks[number]).then((bytes) => new TextDecoder().decode(bytes).split("\0"));

	unpackedTexts.delete(number);
	unpackedTexts.set(number, texts);
	if (unpackedTexts.size > KEPT_BLOCKS)
		unpackedTexts.delete(unpackedTexts.keys().next().value);
	return (await texts)[event % summary.block];
}

/** @param {number} task */
const taskName = (task) => task ? `${summary.tasks[task][1]}:${summary.tasks[task][0]}` : "<idle>";

/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Formats a time as the kernel's timestamp, in seconds if the clock has those.
 * @param {number} time
 */
function stamp(time, decimals = 9) {
	if (summary.unit)
		return String(firstStamp + BigInt(time));

	const digits = String(firstStamp + BigInt(time)).padStart(10, "0");

	return digits.slice(0, -9) + (decimals ? `.${digits.slice(-9).slice(0, decimals)}` : "");
}

/**
 * Formats a length of time with every digit, unless fewer decimals are asked for.
 * @param {number} ns
 */
function duration(ns, decimals = 9) {
	if (summary.unit)
		return plural(Math.round(ns), summary.unit.slice(0, -1));

	const digits = String(Math.round(ns));
	const unit = Math.min(Math.floor((digits.length - 1) / 3), 3);
	const point = digits.length - 3 * unit;
	const fraction = digits.slice(point, point + decimals).replace(/0+$/, "");

	return `${digits.slice(0, point)}${fraction && "."}${fraction} ${["ns", "µs", "ms", "s"][unit]}`;
}
