// SPDX-License-Identifier: GPL-2.0
// The mouse and the keys, and the start of the page.
"use strict";

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;
/** A press that moves by fewer pixels is a click. */
const MIN_DRAG = 4;

/** @type {{x: number, y: number, from: number, scrolled: number, moved: boolean} | null} */
let drag = null;
let redrawIsDue = false;

const viewLength = () => model.to - model.from;

function redraw() {
	const [a, b] = model.markers;

	redrawIsDue = false;
	paint();
	element("a").textContent = a ? stamp(a.time) : "click";
	element("b").textContent = b ? stamp(b.time) : "shift-click";
	element("interval").textContent =
		a && b ? `B − A = ${b.time < a.time ? "−" : ""}${duration(Math.abs(b.time - a.time))}` : "";
	return fillList();
}

function changed() {
	if (!redrawIsDue)
		requestAnimationFrame(() => redrawIsDue && redraw());
	redrawIsDue = true;
}

/** @type {(from: number, length: number) => void} */
function moveView(from, length) {
	setView(from, length);
	followView();
	hideTip();
	changed();
}

/**
 * Zooms around a time, which keeps its place on the screen; by default marker A's.
 * @param {number} factor
 */
function zoom(factor, time = model.markers[0]?.time ?? NaN) {
	const length = Math.max(viewLength() / factor, SHORTEST_VIEW);

	if (!(time >= model.from && time <= model.to))
		time = model.from + viewLength() / 2;
	moveView(time - (time - model.from) * length / viewLength(), length);
}

/** @param {number} share */
const pan = (share) => moveView(model.from + share * viewLength(), viewLength());
const showWhole = () => moveView(-Infinity, Infinity);

function refilter() {
	applyFilters();
	element("sheet").style.height = `${AXIS_HEIGHT + model.rows.length * ROW}px`;
	menuUpdates.forEach((update) => update());
	element("shown").textContent = (model.events.length < summary.events ?
		`${model.events.length.toLocaleString("en")} of ` : "") + plural(summary.events, "event");
	element("longest").toggleAttribute("disabled", longestWait() < 0);
	followView();
	changed();
}

/** @type {(which: number, event: number) => void} */
function markEvent(which, event) {
	const time = events.time[event];

	model.markers[which] = { time, event };
	if (time < model.from || time > model.to)
		setView(time - viewLength() / 2, viewLength());
	revealLine(event);
	changed();
}

/** @type {(which: number, time: number) => void} */
function markTime(which, time) {
	const near = nearestEvent(model.events, time);

	model.markers[which] = { time: Math.min(Math.max(Math.round(time), 0), lastTime()), event: -1 };
	if (near >= 0)
		revealLine(near);
	changed();
}

/** @param {number} span */
function measureSpan(span) {
	const from = spans.from[span], to = spans.to[span];

	model.markers = [from, to].map((time) => {
		const event = nearestEvent(model.events, time);

		return { time, event: events.time[event] === time ? event : -1 };
	});
	moveView(from - (to - from) / 2, 2 * (to - from));
}

function showLongestWait() {
	const span = longestWait();

	if (span < 0)
		return;
	const row = model.tasks[spans.task[span]], index = model.rows.indexOf(row);

	if (rowAt(topOf(index)) !== row || topOf(index + 1) > rowsBox.clientHeight)
		rowsBox.scrollTop = (index - pinnedRows()) * ROW;
	measureSpan(span);
}

/** @param {number} lines */
function stepEvents(lines) {
	const [marker] = model.markers;
	let at = list.first;

	if (marker) {
		at = marker.event < 0 ? lowerBound(model.events, events.time, marker.time) : indexOfEvent(marker.event);
		/* From between two lines, the next is already one step on. */
		at += lines > 0 && model.events[at] !== marker.event ? lines - 1 : lines;
	}
	if (model.events.length)
		markEvent(0, model.events[Math.min(Math.max(at, 0), model.events.length - 1)]);
}

/** @param {MouseEvent} pointer */
function clickPlot(pointer) {
	const [x, y] = pointOf(pointer), row = rowAt(y);
	const event = row ? eventNear(row, x) : -1;

	if (x < NAME_WIDTH && row)
		toggleChoice(row.isCpu ? "cpus" : "tasks", row.id);
	else if (event >= 0)
		markEvent(Number(pointer.shiftKey), event);
	else if (x >= NAME_WIDTH)
		markTime(Number(pointer.shiftKey), timeAt(x));
}

/** @param {PointerEvent} pointer */
function movePointer(pointer) {
	const [x, y] = pointOf(pointer);

	if (!pointer.buttons)
		drag = null;
	if (drag)
		drag.moved ||= Math.hypot(x - drag.x, y - drag.y) >= MIN_DRAG;
	plot.style.cursor = drag?.moved ? "grabbing" : x < NAME_WIDTH ? "pointer" : "crosshair";
	if (!drag) {
		showTip(pointer);
	} else if (drag.moved) {
		rowsBox.scrollTop = drag.scrolled + Math.round((drag.y - y) / ROW) * ROW;
		moveView(drag.from + (drag.x - x) * timePerPixel(), viewLength());
	}
}

/** @type {(wheel: WheelEvent, delta: number) => number} */
const wheelPixels = (wheel, delta) => wheel.deltaMode ? delta * LINE_HEIGHT : delta;

/** @param {WheelEvent} wheel */
function turnWheel(wheel) {
	const [x] = pointOf(wheel);

	/* Over the names, it scrolls the rows. */
	if (x < NAME_WIDTH)
		return;
	wheel.preventDefault();
	if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY))
		pan(wheelPixels(wheel, wheel.deltaX || wheel.deltaY) / rowsBox.clientWidth);
	else
		zoom(ZOOM_STEP ** (-wheelPixels(wheel, wheel.deltaY) / 200), timeAt(x));
}

function listenToPlot() {
	plot.addEventListener("wheel", turnWheel, { passive: false });
	plot.onpointerdown = (pointer) => {
		const [x, y] = pointOf(pointer);

		drag = pointer.button ? null : { x, y, from: model.from, scrolled: rowsBox.scrollTop, moved: false };
		if (pointer.isTrusted)
			plot.setPointerCapture(pointer.pointerId);
	};
	plot.onpointermove = movePointer;
	plot.onpointerup = (pointer) => {
		if (drag && !drag.moved)
			clickPlot(pointer);
		drag = null;
	};
	plot.onpointerleave = hideTip;
	plot.ondblclick = (pointer) => {
		const [x, y] = pointOf(pointer), row = rowAt(y);
		const span = row && x >= NAME_WIDTH ? spanNear(row, x) : -1;

		if (span >= 0)
			measureSpan(span);
	};
	rowsBox.onscroll = changed;
}

function listenToList() {
	listBox.onscroll = () => {
		followScrollBar();
		fillList();
	};
	/* A shift-click would select text. */
	listBox.onmousedown = ({ shiftKey }) => !shiftKey;
	listBox.onclick = ({ target, shiftKey }) => {
		const line = /** @type {HTMLElement} */ (target).closest(".event");

		if (line instanceof HTMLElement)
			markEvent(Number(shiftKey), Number(line.dataset.event));
	};
}

/** @type {[keys: string[], button: string | null, action: () => void][]} */
const COMMANDS = [
	[["+", "=", "w"], "in", () => zoom(ZOOM_STEP)],
	[["-", "s"], "out", () => zoom(1 / ZOOM_STEP)],
	[["0"], "whole", showWhole],
	[["l"], "longest", showLongestWait],
	[["ArrowLeft", "a"], null, () => pan(-PAN_STEP)],
	[["ArrowRight", "d"], null, () => pan(PAN_STEP)],
	[["ArrowUp"], null, () => stepEvents(-1)],
	[["ArrowDown"], null, () => stepEvents(1)],
	[["PageUp"], null, () => stepEvents(-linesShown())],
	[["PageDown"], null, () => stepEvents(linesShown())],
	[["Escape"], null, () => {
		model.markers = [null, null];
		changed();
	}],
];

/** @param {KeyboardEvent} press */
function pressKey(press) {
	const command = COMMANDS.find(([keys]) => keys.includes(press.key));

	if (!command || press.ctrlKey || press.metaKey || press.altKey || document.querySelector("details[open]"))
		return;
	press.preventDefault();
	command[2]();
}

function writeHeader() {
	const losses = [...spans.lost.values()], lost = losses.reduce((sum, count) => sum + count, 0);
	const facts = [`${plural(summary.events, "event")} in ${duration(lastTime(), 3)}`,
		plural(summary.cpus, "CPU"), plural(summary.tasks.length - 1, "task")];

	if (!summary.switches)
		facts.push("record sched_switch to see who ran");
	document.title = element("title").textContent = summary.title;
	element("facts").textContent = facts.join(" · ");
	if (losses.length) {
		element("notice").textContent =
			`· ${!lost ? "events" : (losses.includes(0) ? "over " : "") + plural(lost, "event")} lost`;
	}
	document.body.style.setProperty("--time", `${stamp(lastTime()).length + 1}ch`);
}

async function start() {
	await loadRecording();
	buildModel();
	writeHeader();
	makeMenus();
	showWhole();
	refilter();
	shadeTasks();
	/* A few rows leave the rest of the window to the list. */
	rowsBox.style.height = `min(56vh, ${AXIS_HEIGHT + model.rows.length * ROW + 8}px)`;
	listenToPlot();
	listenToList();
	for (const [, button, action] of COMMANDS)
		button && element(button).addEventListener("click", action);
	addEventListener("keydown", pressKey, { capture: true });
	matchMedia("(prefers-color-scheme: dark)").onchange = changed;
	for (const part of [rowsBox, listBox]) {
		new ResizeObserver(() => {
			scrollList(list.first);
			changed();
		}).observe(part);
	}
	await redraw();
}

const started = start().catch((error) => {
	element("title").textContent = `This page is damaged, or the browser is too old: ${error}`;
});
