// SPDX-License-Identifier: GPL-2.0
// The flame graph's script. Names are hostile text, so they only ever go to
// textContent and to the canvas. Work is done for what is on the screen: frames
// are made when first seen, and the canvas is no larger than the window.
"use strict";

/**
 * What html.c writes. Times are in milliseconds.
 * @typedef {object} Profile
 * @property {string} title
 * @property {string} unit
 * @property {number} hz
 * @property {number} start
 * @property {number} duration
 * @property {number} total
 * @property {number} cut
 * @property {number} broken
 * @property {number} inexact
 * @property {number} lost
 * @property {string[]} modules
 * @property {[name: string, module: number, kind: number][]} functions
 * @property {number[]} nodes three numbers each: how far back its parent is,
 *	its function, and the weight of the stack that ends in it
 */

/**
 * One box of the graph.
 * @typedef {object} Frame
 * @property {number} fn -1 for the root
 * @property {number} weight
 * @property {number} offset the weight to its left
 * @property {number} depth
 * @property {Frame | null} parent
 * @property {number[]} members pairs of a node and the weight that it brings
 * @property {Frame[]} [children]
 */

/** @typedef {{frame: Frame, x: number, width: number}} Box */

const KINDS = ["process", "user", "kernel", "mark"];
const ROW = 19;
const NARROWEST = 0.3;
const PADDING = 4;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Profile} */
const profile = JSON.parse(element("profile").textContent ?? "");
const view = element("view");
const canvas = /** @type {HTMLCanvasElement} */ (element("graph"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const searchBox = /** @type {HTMLInputElement} */ (element("search"));

// The tree of calls.

const nodeCount = profile.nodes.length / 3;
/** @param {number} node */
const parentOf = (node) => node - profile.nodes[3 * node];
/** @param {number} node */
const functionOf = (node) => profile.nodes[3 * node + 1];
/** @param {number} node */
const selfOf = (node) => profile.nodes[3 * node + 2];

const totals = new Float64Array(nodeCount);
const firstChild = new Uint32Array(nodeCount);
const nextSibling = new Uint32Array(nodeCount);
for (let node = nodeCount - 1; node > 0; node--) {
	const parent = parentOf(node);

	totals[node] += selfOf(node);
	totals[parent] += totals[node];
	nextSibling[node] = firstChild[parent];
	firstChild[parent] = node;
}

const state = {
	inverted: false,
	zoom: makeRoot(false),
	/** @type {Frame | null} */
	hovered: null,
	/** @type {boolean[] | null} by function */
	matches: null,
	/** @type {Box[][]} by depth */
	rows: [],
	/** @type {string[]} by function */
	colours: [],
};

// Frames.

/**
 * @param {boolean} inverted
 * @returns {Frame}
 */
function makeRoot(inverted) {
	const members = inverted ? [] : [0, totals[0]];

	for (let node = 1; inverted && node < nodeCount; node++)
		if (selfOf(node))
			members.push(node, selfOf(node));
	return { fn: -1, weight: totals[0], offset: 0, depth: 0, parent: null, members };
}

/**
 * Visits what lies one step on from a frame: callees, or if inverted callers.
 * @param {Frame} frame
 * @param {(node: number, weight: number) => void} visit
 */
function stepFrom({ members, parent }, visit) {
	if (!state.inverted) {
		for (let node = firstChild[members[0]]; node; node = nextSibling[node])
			visit(node, totals[node]);
		return;
	}
	for (let i = 0; i < members.length; i += 2) {
		const node = parent ? parentOf(members[i]) : members[i];

		if (node)
			visit(node, members[i + 1]);
	}
}

/** @param {Frame} frame */
const nameOf = (frame) => (frame.fn < 0 ? "all" : profile.functions[frame.fn][0]);

/**
 * By name, so that two graphs look alike; inverted, the hottest come first.
 * @param {Frame} a
 * @param {Frame} b
 */
function inOrder(a, b) {
	return (state.inverted && b.weight - a.weight) || (nameOf(a) < nameOf(b) ? -1 : 1);
}

/** @param {Frame} parent */
function childrenOf(parent) {
	if (parent.children)
		return parent.children;

	/** @type {Map<number, Frame>} */
	const found = new Map();
	let offset = parent.offset;

	stepFrom(parent, (node, weight) => {
		const fn = functionOf(node);
		const child = found.get(fn) ??
			{ fn, weight: 0, offset, depth: parent.depth + 1, parent, members: [] };

		found.set(fn, child);
		child.weight += weight;
		child.members.push(node, weight);
	});
	parent.children = [...found.values()].sort(inOrder);
	for (const child of parent.children) {
		child.offset = offset;
		offset += child.weight;
	}
	return parent.children;
}

// Text.

/** @param {number} weight */
function amount(weight) {
	if (profile.unit !== "microseconds")
		return `${weight.toLocaleString("en")} ${weight === 1 ? profile.unit.slice(0, -1) : profile.unit}`;
	return weight < 1e6 ? `${weight / 1e3} ms` : `${(weight / 1e6).toFixed(3)} s`;
}

/** @param {number} weight */
const share = (weight) => `${((100 * weight) / (totals[0] || 1)).toFixed(1)}%`;
/** @param {number} weight */
const measure = (weight) => `${amount(weight)} (${share(weight)})`;

function showFacts() {
	const seconds = (profile.duration / 1e3).toFixed(2);
	const facts = [
		`${amount(totals[0])}${profile.hz ? ` at ${profile.hz} Hz` : ""} in ${seconds} s`,
		new Date(profile.start).toISOString().slice(0, 19).replace("T", " ") + " UTC",
	];

	for (const flaw of /** @type {const} */ (["cut", "broken", "inexact", "lost"]))
		if (profile[flaw])
			facts.push(`stacks ${flaw}: ${measure(profile[flaw])}`);
	document.title = element("title").textContent = profile.title;
	element("facts").textContent = facts.join(" · ");
}

function showStatus() {
	const frame = state.hovered ?? state.zoom;
	const hint = totals[0] ? "Click a frame to zoom in." : "Nothing was recorded.";

	element("status").textContent =
		frame.parent || state.hovered ? `${nameOf(frame)}: ${measure(frame.weight)}` : hint;
}

/**
 * @param {Frame} frame
 * @param {MouseEvent} at
 */
function showTip(frame, at) {
	const tip = element("tip");
	const [, module, kind] = profile.functions[frame.fn] ?? ["", 0, 0];
	const self = state.inverted ? 0 : selfOf(frame.members[0]);

	element("tip-name").textContent = nameOf(frame);
	element("tip-module").textContent =
		profile.modules[module] + (KINDS[kind] === "kernel" ? " (kernel mode)" : "");
	element("tip-weight").textContent =
		measure(frame.weight) + (self ? `, itself ${measure(self)}` : "");
	tip.style.left = "0";
	tip.style.left = `${Math.max(0, Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
	tip.style.top = `${at.clientY + (at.clientY > innerHeight / 2 ? -tip.offsetHeight - 12 : 18)}px`;
}

// Drawing.

/** @param {string} name */
const style = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** A function has the same shade of its kind's colour in every graph. */
function chooseColours() {
	const bases = KINDS.map((kind) => style(kind).split(" ").map(parseFloat));

	state.colours = profile.functions.map(([name, , kind]) => {
		const [hue, saturation, lightness] = bases[kind];
		let hash = 0;

		for (let i = 0; i < name.length; i++)
			hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1) >>> 0;
		return `hsl(${hue + ((hash >>> 8) % 17) - 8}, ${saturation}%, ${lightness + ((hash >>> 20) % 9) - 4}%)`;
	});
}

/** The scroll bar's gutter is the right margin, where it has a width. */
const graphWidth = () => view.clientWidth - Math.max(0, 16 - (view.offsetWidth - view.clientWidth));

function layOut() {
	const { zoom } = state;
	const width = graphWidth();
	const scale = width / zoom.weight;
	/** @type {Box[][]} */
	const rows = [];

	for (let /** @type {Frame | null} */ frame = zoom; frame; frame = frame.parent)
		rows[frame.depth] = [{ frame, x: 0, width }];
	for (;;) {
		const row = rows[rows.length - 1]
			.flatMap((box) => childrenOf(box.frame))
			.filter((frame) => frame.weight * scale >= NARROWEST)
			.map((frame) => ({ frame, x: (frame.offset - zoom.offset) * scale, width: frame.weight * scale }));

		if (!row.length)
			break;
		rows.push(row);
	}
	state.rows = rows;
	element("sheet").style.height = `${sheetHeight()}px`;
	canvas.style.width = `${width}px`;
	canvas.style.height = `${view.clientHeight}px`;
	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(view.clientHeight * devicePixelRatio);
}

const sheetHeight = () => Math.max(view.clientHeight, state.rows.length * ROW);

/**
 * Flames rise from the bottom; the inverted view hangs from the top.
 * @param {number} depth
 */
function topOf(depth) {
	return (state.inverted ? depth * ROW : sheetHeight() - (depth + 1) * ROW) - view.scrollTop;
}

/**
 * @param {string} name
 * @param {number} room
 */
function fit(name, room) {
	const width = pen.measureText(name).width;

	if (width <= room)
		return name;
	for (let length = Math.floor((name.length * room) / width); length > 1; length--) {
		const text = `${name.slice(0, length)}…`;

		if (pen.measureText(text).width <= room)
			return text;
	}
	return "";
}

/**
 * @param {Box} box
 * @param {number} y
 * @param {Record<string, string>} theme
 */
function drawBox({ frame, x, width }, y, theme) {
	const matched = state.matches?.[frame.fn];
	const faded = frame.depth < state.zoom.depth || (state.matches && !matched);

	pen.globalAlpha = faded ? 0.45 : 1;
	pen.fillStyle = matched ? theme.match : state.colours[frame.fn] ?? theme.root;
	pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW - 1);
	pen.globalAlpha = faded ? 0.75 : 1;
	pen.fillStyle = pen.strokeStyle = theme.label;
	if (width > 24)
		pen.fillText(fit(nameOf(frame), width - 2 * PADDING), x + PADDING, y + ROW / 2);
	if (frame === state.hovered)
		pen.strokeRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW - 2);
}

function draw() {
	const theme = { label: style("label"), match: style("match"), root: `hsl(${style("process")})` };

	pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	pen.clearRect(0, 0, view.clientWidth, view.clientHeight);
	pen.font = "12px system-ui, sans-serif";
	pen.textBaseline = "middle";
	state.rows.forEach((row, depth) => {
		const y = topOf(depth);

		if (y > -ROW && y < view.clientHeight)
			row.forEach((box) => drawBox(box, y, theme));
	});
	showStatus();
}

// What the reader does.

/** @param {Frame} frame */
function zoomTo(frame) {
	const passed = Math.max(0, (frame.depth + 1) * ROW - view.clientHeight / 3);

	state.zoom = frame;
	state.hovered = null;
	element("tip").hidden = true;
	element("reset").toggleAttribute("disabled", !frame.parent);
	layOut();
	view.scrollTop = state.inverted ? passed : sheetHeight() - view.clientHeight - passed;
	draw();
}

const resetZoom = () => zoomTo(state.rows[0][0].frame);

function invert() {
	state.inverted = !state.inverted;
	element("invert").setAttribute("aria-pressed", `${state.inverted}`);
	zoomTo(makeRoot(state.inverted));
}

/**
 * Text matches as it stands, as "operator[]" must, or as a regular expression.
 * Case counts only if it has a capital.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	const anyCase = text === text.toLowerCase();
	/** @param {string} name */
	const contains = (name) => (anyCase ? name.toLowerCase() : name).includes(text);

	if (/^\[.*\]$/.test(text))
		return contains;
	try {
		const pattern = new RegExp(text, anyCase ? "i" : "");

		return (name) => contains(name) || pattern.test(name);
	} catch {
		return contains;
	}
}

/**
 * A stack counts once, however many of its frames match.
 * @param {boolean[]} matches
 */
function matchedWeight(matches) {
	const within = new Uint8Array(nodeCount);
	let weight = 0;

	for (let node = 1; node < nodeCount; node++) {
		within[node] = within[parentOf(node)] || +matches[functionOf(node)];
		weight += within[node] * selfOf(node);
	}
	return weight;
}

function search() {
	const accepts = matcher(searchBox.value);

	state.matches = searchBox.value ? profile.functions.map(([name]) => accepts(name)) : null;
	element("matched").textContent =
		state.matches ? `Matched: ${measure(matchedWeight(state.matches))}` : "";
	draw();
}

/** @param {MouseEvent} event */
function frameAt(event) {
	const { left, top } = canvas.getBoundingClientRect();
	const x = event.clientX - left, y = event.clientY - top;
	const row = state.rows.find((_, depth) => y >= topOf(depth) && y < topOf(depth) + ROW);

	return row?.find((box) => x >= box.x && x < box.x + box.width)?.frame ?? null;
}

/** @param {MouseEvent} event */
function hover(event) {
	const frame = event.type === "mouseleave" ? null : frameAt(event);

	element("tip").hidden = !frame;
	canvas.style.cursor = frame ? "pointer" : "";
	if (frame)
		showTip(frame, event);
	if (frame !== state.hovered) {
		state.hovered = frame;
		draw();
	}
}

/** @param {KeyboardEvent} event */
function press(event) {
	const typing = event.target === searchBox;
	const modified = event.ctrlKey || event.metaKey || event.altKey;

	if (event.key === "Escape" && searchBox.value) {
		searchBox.value = "";
		search();
	} else if (event.key === "Escape") {
		searchBox.blur();
		resetZoom();
	} else if (modified ? event.key === "f" && !event.altKey : event.key === "/" && !typing) {
		event.preventDefault();
		searchBox.select();
	} else if (event.key === "i" && !typing && !modified) {
		invert();
	}
}

canvas.addEventListener("click", (event) => {
	const frame = frameAt(event);

	if (frame)
		zoomTo(frame);
});
canvas.addEventListener("mousemove", hover);
canvas.addEventListener("mouseleave", hover);
view.addEventListener("scroll", draw);
searchBox.addEventListener("input", search);
element("invert").addEventListener("click", invert);
element("reset").addEventListener("click", resetZoom);
addEventListener("keydown", press);
new ResizeObserver(() => zoomTo(state.zoom)).observe(view);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
	chooseColours();
	draw();
});

showFacts();
chooseColours();
zoomTo(state.zoom);
