// SPDX-License-Identifier: GPL-2.0
// Draws the timeline. The cost depends on pixels, not on the number of events:
// a column's bar is as tall as the share of its time that the spans cover. Bars
// go straight into an image, which is far cheaper than a call for each.
"use strict";

const AXIS_HEIGHT = 28;
const NAME_WIDTH = 200;
const ROW = 28;
/** Within a row: the top of each part, and its height. */
const PARTS = { ticks: [2, 4], run: [7, 19], wait: [13, 7], whole: [1, 27] };
/** The share of its full height that the smallest bar gets. */
const MIN_BAR = 1 / 6;
const MIN_LABEL = 48;
/** Of the spans in one column, this many are sampled for its colour. */
const SAMPLES = 6;
/** Reds and oranges are reserved for the waits. */
const PALETTE = ["#6fb1f0", "#7fcf8a", "#c7a0f0", "#e3d264", "#5fd0cd", "#f0a0d0", "#b3d468", "#9aa5f5",
	"#cdb08e", "#9fdcf5", "#58b89a", "#dd8fe8", "#b9c4d6", "#b8e6b0", "#b5ae58", "#dcc6f7"];
const BAR_TEXT = "#14161a";

const plot = /** @type {HTMLCanvasElement} */ (element("plot"));
const pen = /** @type {CanvasRenderingContext2D} */ (plot.getContext("2d"));
const rowsBox = element("rows");

/** What a frame is drawn with. Its sizes are in the screen's own pixels. */
const frame = {
	image: new ImageData(1, 1),
	pixels: new Uint32Array(1),
	scale: 1,
	left: 0,
	/** @type {Record<string, string>} */
	theme: {},
	/** @type {{text: string, x: number, y: number, width: number}[]} */
	labels: [],
};

/** @param {string} colour */
function pixelOf(colour) {
	const rgb = parseInt(colour.slice(1), 16);

	return new Uint32Array(Uint8Array.of(rgb >> 16, rgb >> 8, rgb, 255).buffer)[0];
}

const PALETTE_PIXELS = PALETTE.map(pixelOf);
/** Each task's index in the palette. The busiest tasks all get different colours. */
const taskShades = new Uint8Array(summary.tasks.length);

function shadeTasks() {
	model.tasks.slice(1).sort(busiestFirst).forEach((row, rank) => taskShades[row.id] = rank % PALETTE.length);
}

/** @param {number} task */
const taskColour = (task) => task ? PALETTE[taskShades[task]] : "var(--line)";
/** @param {number} cpu */
const cpuColour = (cpu) => PALETTE[cpu % PALETTE.length];

const timePerPixel = () => (model.to - model.from) / Math.max(rowsBox.clientWidth - NAME_WIDTH, 1);
/** @param {number} x */
const timeAt = (x) => model.from + (x - NAME_WIDTH) * timePerPixel();
/** @param {number} time */
const xOf = (time) => NAME_WIDTH + (time - model.from) / timePerPixel();

/** The CPUs' rows stay while the tasks' scroll, unless they would crowd them out. */
function pinnedRows() {
	const count = model.chosen.cpus.size || summary.cpus;

	return count * ROW <= rowsBox.clientHeight * 0.55 ? count : 0;
}

/** @param {number} index */
const rowsHiddenBefore = (index) => index < pinnedRows() ? 0 : Math.ceil(rowsBox.scrollTop / ROW);
/** @param {number} index */
const topOf = (index) => AXIS_HEIGHT + (index - rowsHiddenBefore(index)) * ROW;

/** @type {(y: number) => Row | undefined} */
function rowAt(y) {
	const slot = Math.floor((y - AXIS_HEIGHT) / ROW);

	return slot < 0 ? undefined : model.rows[slot + rowsHiddenBefore(slot)];
}

/** @type {(x: number, y: number, width: number, height: number, pixel: number) => void} */
function fill(x, y, width, height, pixel) {
	const { pixels, image } = frame, stride = image.width;
	const end = Math.min(y + height, image.height) * stride;

	for (let at = Math.max(y, 0) * stride + x; at < end; at += stride) {
		if (width === 1)
			pixels[at] = pixel;
		else
			pixels.fill(pixel, at, at + width);
	}
}

/** @type {(top: number, part: number[]) => number[]} */
const place = (top, [y, height]) => [Math.round((top + y) * frame.scale), Math.round(height * frame.scale)];

/** @type {(list: Uint32Array, first: number, end: number) => number} */
function longestOf(list, first, end) {
	let best = list[end - 1];

	for (let i = first; i < end; i += Math.ceil((end - first) / SAMPLES)) {
		if (spans.to[list[i]] - spans.from[list[i]] > spans.to[best] - spans.from[best])
			best = list[i];
	}
	return best;
}

/**
 * @param {Lane} lane
 * @param {number[]} band its top and height
 * @param {(span: number) => number} pixelFor
 * @param {(span: number) => string} [labelFor]
 */
function paintLane(lane, [y, height], pixelFor, labelFor) {
	const list = lane.spans, before = totalsOf(lane), { from, to } = spans;
	const step = timePerPixel() / frame.scale, origin = model.from - frame.left * step;
	const right = frame.image.width;

	for (let x = frame.left, first = 0; x < right;) {
		const early = origin + x * step, late = early + step;

		first = lowerBound(list, to, early, first);
		if (first === list.length)
			return;
		const span = list[first];
		const width = Math.min(Math.floor((to[span] - origin) / step), right) - x;

		if (from[span] >= late) {
			x = Math.max(x + 1, Math.floor((from[span] - origin) / step));
		} else if (width > 1) {
			fill(x, y, width, height, pixelFor(span));
			if (labelFor && width > MIN_LABEL * frame.scale)
				frame.labels.push({ text: labelFor(span), x, y: y + height / 2, width });
			x += width;
		} else {
			const end = lowerBound(list, from, late, first);
			const covered = before[end] - before[first] - Math.max(early - from[span], 0) -
				Math.max(to[list[end - 1]] - late, 0);
			const tall = Math.round(height * Math.max(covered / step, MIN_BAR));
			/* The last, part-filled column of a wide bar would look like a step. */
			const isEdge = end === first + 1 && early - from[span] > 2 * step;

			if (!isEdge)
				fill(x, y + height - tall, 1, tall, pixelFor(longestOf(list, first, end)));
			x++;
		}
	}
}

/** @type {(list: Uint32Array, band: number[], pixelFor: (event: number) => number) => void} */
function paintTicks(list, [y, height], pixelFor) {
	const step = timePerPixel() / frame.scale, origin = model.from - frame.left * step;

	for (let x = frame.left, at = 0; ; x++) {
		at = lowerBound(list, events.time, origin + x * step, at);
		if (at === list.length)
			return;
		x = Math.max(x, Math.floor((events.time[list[at]] - origin) / step));
		if (x >= frame.image.width)
			return;
		fill(x, y, 1, height, pixelFor(list[at]));
	}
}

/** @type {(row: Row, top: number) => void} */
function paintRow(row, top) {
	const [dim, tick, woken, preempted, lost] =
		["line", "tick", "woken", "preempted", "lost"].map((name) => pixelOf(frame.theme[name]));
	/** @type {(of: {cpu: Uint32Array, task: Uint32Array}, i: number) => number} */
	const shade = row.isCpu ?
		(of, i) => of.task[i] && passes("tasks", of.task[i]) ? PALETTE_PIXELS[taskShades[of.task[i]]] : dim :
		(of, i) => passes("cpus", of.cpu[i]) ? PALETTE_PIXELS[of.cpu[i] % PALETTE.length] : dim;

	if (row.isCpu)
		paintLane(row.stalls, place(top, PARTS.whole), () => lost, () => "events lost");
	/* Without switches, the events are all that is known. */
	if (!summary.switches) {
		paintTicks(row.events, place(top, PARTS.run), (event) => events.task[event] ? shade(events, event) : tick);
		return;
	}
	if (!row.isCpu)
		paintLane(row.stalls, place(top, PARTS.wait), (span) => spans.kind[span] === WOKEN ? woken : preempted);
	paintLane(row.runs, place(top, PARTS.run), (span) => shade(spans, span),
		(span) => row.isCpu ? taskName(spans.task[span]) : `CPU ${spans.cpu[span]}`);
	paintTicks(row.events, place(top, PARTS.ticks), () => tick);
}

/** Round timestamps, with room for their labels. */
function axisTicks() {
	const least = Math.max(timePerPixel() * (stamp(lastTime()).length * 7 + 20), 1);
	const power = Math.floor(Math.log10(least));
	const step = [1, 2, 5, 10].map((n) => n * 10 ** power).find((n) => n >= least) ?? least;
	const decimals = Math.max(9 - Math.floor(Math.log10(step)), 0);
	const phase = Number(firstStamp % BigInt(step));
	const ticks = [];

	for (let time = Math.ceil((model.from + phase) / step) * step - phase; time < model.to; time += step) {
		if (time >= -firstStamp)
			ticks.push({ x: Math.floor(xOf(time)), text: stamp(time, decimals) });
	}
	return ticks;
}

/** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
function box(colour, x, y, width, height) {
	pen.fillStyle = colour;
	pen.fillRect(x, y, width, height);
}

/** @type {(colour: string, text: string, x: number, y: number, room?: number) => void} */
function write(colour, text, x, y, room = Infinity) {
	const width = pen.measureText(text).width;

	pen.fillStyle = colour;
	pen.fillText(width > room ? `${text.slice(0, Math.max(text.length * room / width - 2, 1))}…` : text,
		x, y, Math.min(width, room));
}

/** @type {(row: Row, top: number) => void} */
function writeName(row, top) {
	const { text, soft, line } = frame.theme, middle = top + ROW / 2 + 1;
	const share = summary.switches && lastTime() ? `${(100 * row.busy / lastTime()).toFixed(1)}%` : "";

	box(row.isCpu ? cpuColour(row.id) : taskColour(row.id), 16, middle - 6, 4, 12);
	write(text, row.isCpu ? `CPU ${row.id}` : taskName(row.id), 26, middle, NAME_WIDTH - 72);
	write(soft, share, NAME_WIDTH - 6 - pen.measureText(share).width, middle);
	if (!row.isCpu && rowAt(top - 1)?.isCpu)
		box(soft, 0, top, rowsBox.clientWidth, 1);
	box(line, NAME_WIDTH - 1, top, 1, ROW);
}

const markerPlaces = () => model.markers.map((marker) => marker ? Math.floor(xOf(marker.time)) : NaN);

/** @param {{x: number, text: string}[]} ticks */
function writeAxis(ticks) {
	const { bar, line, soft } = frame.theme;

	box(bar, 0, 0, rowsBox.clientWidth, AXIS_HEIGHT);
	box(line, 0, AXIS_HEIGHT - 1, rowsBox.clientWidth, 1);
	write(soft, `${duration(model.to - model.from, 2)} shown`, 16, AXIS_HEIGHT / 2);
	for (const { x, text } of ticks) {
		box(line, x, 6, 1, AXIS_HEIGHT - 6);
		if (!markerPlaces().some((at) => at > x - 3 && at < x + pen.measureText(text).width + 13))
			write(soft, text, x + 5, AXIS_HEIGHT / 2);
	}
}

function paintMarkers() {
	const { theme } = frame, height = rowsBox.clientHeight;
	const xs = markerPlaces();
	const [a, b] = xs.map((x) => Math.min(Math.max(x, NAME_WIDTH), rowsBox.clientWidth));

	box(`${theme.a}30`, a, 0, b - a, AXIS_HEIGHT);
	xs.forEach((x, i) => {
		const colour = i ? theme.b : theme.a;

		if (x >= NAME_WIDTH) {
			box(colour, x, 6, 1, height);
			box(colour, x - 7, 6, 15, 16);
			write(theme.page, "AB"[i], x - 3.5, AXIS_HEIGHT / 2 + 1);
		}
	});
}

function beginFrame() {
	const style = getComputedStyle(plot), scale = devicePixelRatio;
	const [width, height] = [rowsBox.clientWidth, rowsBox.clientHeight].map((n) => Math.max(Math.round(n * scale), 1));

	for (const name of ["page", "bar", "line", "text", "soft", "grid", "tick", "woken", "preempted", "lost", "a", "b"])
		frame.theme[name] = style.getPropertyValue(`--${name}`).trim();
	if (width !== frame.image.width || height !== frame.image.height) {
		frame.image = new ImageData(plot.width = width, plot.height = height);
		frame.pixels = new Uint32Array(frame.image.data.buffer);
		plot.style.width = `${width / scale}px`;
	}
	Object.assign(frame, { scale, left: Math.round(NAME_WIDTH * scale), labels: [] });
	frame.pixels.fill(pixelOf(frame.theme.page));
	pen.setTransform(scale, 0, 0, scale, 0, 0);
	pen.font = "12px system-ui, sans-serif";
	pen.textBaseline = "middle";
}

function paint() {
	beginFrame();
	const { scale, image } = frame, grid = pixelOf(frame.theme.grid), ticks = axisTicks();
	/** @type {[Row, number][]} */
	const rows = [];

	for (let top = AXIS_HEIGHT, row; top < rowsBox.clientHeight && (row = rowAt(top)); top += ROW)
		rows.push([row, top]);
	for (const { x } of ticks)
		fill(Math.floor(x * scale), 0, 1, image.height, grid);
	for (const [row, top] of rows) {
		fill(0, Math.round((top + ROW) * scale), image.width, 1, grid);
		paintRow(row, top);
	}
	pen.putImageData(image, 0, 0);
	for (const { text, x, y, width } of frame.labels)
		write(BAR_TEXT, text, x / scale + 4, y / scale + 1, width / scale - 8);
	for (const [row, top] of rows)
		writeName(row, top);
	writeAxis(ticks);
	paintMarkers();
}
