// SPDX-License-Identifier: GPL-2.0
// The list of events. Only the lines on the screen exist.
"use strict";

const LINE_HEIGHT = 20;
/** Browsers limit an element's height, so a longer list scrolls in proportion. */
const MAX_LIST_HEIGHT = 8e6;

const listBox = element("list");
const list = {
	/** The top line's index in model.events. */
	first: 0,
	/** Where this code last put the scroll bar, to recognize the user's own scrolling. */
	scrolled: 0,
};

const linesShown = () => Math.max(Math.floor(listBox.clientHeight / LINE_HEIGHT), 1);
const maxFirstLine = () => Math.max(model.events.length - linesShown(), 0);
const scrollRange = () => Math.max(listBox.scrollHeight - listBox.clientHeight, 1);

/**
 * Where the event is in model.events, or would be.
 * @param {number} event
 */
function indexOfEvent(event) {
	let at = lowerBound(model.events, events.time, events.time[event]);

	while (model.events[at] < event)
		at++;
	return at;
}

/** @param {number} first */
function scrollList(first) {
	element("scroll").style.height = `${Math.min(maxFirstLine() * LINE_HEIGHT, MAX_LIST_HEIGHT) + listBox.clientHeight}px`;
	list.first = Math.min(Math.max(first, 0), maxFirstLine());
	listBox.scrollTop = scrollRange() * list.first / (maxFirstLine() || 1);
	list.scrolled = listBox.scrollTop;
}

function followScrollBar() {
	if (listBox.scrollTop !== list.scrolled)
		list.first = Math.round(maxFirstLine() * listBox.scrollTop / scrollRange());
	list.scrolled = listBox.scrollTop;
}

/** @param {number} event */
function revealLine(event) {
	const at = indexOfEvent(event);

	if (at < list.first || at >= list.first + linesShown())
		scrollList(at - Math.floor(linesShown() / 2));
}

/** Keeps the list on what the timeline shows: marker A, or else its left edge. */
function followView() {
	const [marker] = model.markers;

	if (marker && marker.event >= 0 && marker.time >= model.from && marker.time <= model.to)
		revealLine(marker.event);
	else
		scrollList(lowerBound(model.events, events.time, model.from));
}

/** @type {(line: HTMLElement, event: number) => Promise<void>} */
async function fillLine(line, event) {
	const cells = /** @type {HTMLElement[]} */ ([...line.children]);
	const marked = model.markers.findIndex((marker) => marker?.event === event);

	line.className = `event ${"ab"[marked] ?? ""}`;
	if (line.dataset.event !== String(event)) {
		line.dataset.event = String(event);
		[stamp(events.time[event]), String(events.cpu[event]), taskName(events.task[event]),
			summary.flags[events.flags[event]], summary.names[events.name[event]], ""]
			.forEach((text, i) => cells[i].textContent = text);
		cells[2].className = "key";
		cells[2].style.setProperty("--key", taskColour(events.task[event]));
	}
	const text = await textOf(event);

	/* Writing it again would drop the user's selection. */
	if (line.dataset.event === String(event) && !cells[5].textContent)
		cells[5].textContent = cells[5].title = text;
}

/** The promise resolves once the texts have been unpacked and filled in too. */
function fillList() {
	const lines = element("lines");
	const shown = [...model.events.subarray(list.first, list.first + linesShown() + 1)];

	lines.style.maxHeight = `${listBox.clientHeight}px`;
	while (lines.children.length > shown.length)
		lines.lastChild?.remove();
	while (lines.children.length < shown.length) {
		lines.appendChild(document.createElement("div"))
			.append(...[...element("heads").children].map(() => document.createElement("span")));
	}
	return Promise.all(shown.map((event, i) => fillLine(/** @type {HTMLElement} */ (lines.children[i]), event)));
}
