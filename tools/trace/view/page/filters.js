// SPDX-License-Identifier: GPL-2.0
// The menus that choose CPUs, tasks and events.
"use strict";

/** @typedef {{id: number, label: string, count: number}} Choice */

const MAX_CHOICES = 200;

/** @type {(() => void)[]} each brings one menu up to date */
const menuUpdates = [];

/** @type {(filter: string, id: number) => void} */
function toggleChoice(filter, id) {
	if (!model.chosen[filter].delete(id))
		model.chosen[filter].add(id);
	refilter();
}

/** @type {(keys: Uint32Array, labels: string[]) => Choice[]} */
function choicesOf(keys, labels) {
	const counts = new Uint32Array(labels.length);

	for (let i = 0; i < keys.length; i++)
		counts[keys[i]]++;
	return labels.map((label, id) => ({ id, label, count: counts[id] }));
}

/** @type {(filter: string, choice: Choice) => HTMLElement} */
function choiceLine(filter, { id, label, count }) {
	const line = document.createElement("label");

	line.append(
		Object.assign(document.createElement("input"), {
			type: "checkbox", checked: model.chosen[filter].has(id), onchange: () => toggleChoice(filter, id),
		}),
		Object.assign(document.createElement("span"), { textContent: label }),
		Object.assign(document.createElement("small"), { textContent: plural(count, "event") }));
	return line;
}

/** @type {(filter: string, noun: string, choices: Choice[]) => void} */
function makeMenu(filter, noun, choices) {
	const menu = /** @type {HTMLDetailsElement} */ (element(filter));
	/** @param {string} selector */
	const part = (selector) => /** @type {HTMLElement} */ (menu.querySelector(selector));

	menu.append(/** @type {HTMLTemplateElement} */ (element("picker")).content.cloneNode(true));
	const search = /** @type {HTMLInputElement} */ (part("input"));
	const found = () => choices.filter(({ label }) => label.toLowerCase().includes(search.value.toLowerCase()));

	function offer() {
		const all = found();

		part(".choices").replaceChildren(...all.slice(0, MAX_CHOICES).map((choice) => choiceLine(filter, choice)));
		part("p").textContent = all.length > MAX_CHOICES ? `and ${all.length - MAX_CHOICES} more; type to find them` :
			all.length ? "" : "Nothing has that name.";
	}

	/** @param {Choice[]} wanted */
	function choose(wanted) {
		model.chosen[filter] = new Set(wanted.map(({ id }) => id));
		menu.open = false;
		refilter();
	}

	search.oninput = offer;
	search.onkeydown = ({ key }) => void (key === "Enter" && part(".found").click());
	part(".found").onclick = () => found().length && choose(found());
	part(".all").onclick = () => choose([]);
	menu.ontoggle = () => {
		if (menu.open) {
			offer();
			search.focus();
		}
	};
	addEventListener("pointerdown", (event) => menu.open &&= event.composedPath().includes(menu));
	addEventListener("keydown", ({ key }) => menu.open &&= key !== "Escape");
	menuUpdates.push(() => {
		const { size } = model.chosen[filter];

		part("summary").textContent = `${noun}: ${size ? `${size} of ${choices.length}` : "all"}`;
		part("summary").classList.toggle("on", size > 0);
	});
}

function makeMenus() {
	/** @type {(a: Choice, b: Choice) => number} */
	const commonestFirst = (a, b) => b.count - a.count;

	makeMenu("cpus", "CPUs", choicesOf(events.cpu, model.cpus.map(({ id }) => `CPU ${id}`)));
	makeMenu("tasks", "Tasks", choicesOf(events.task, model.tasks.map(({ id }) => taskName(id))).sort(commonestFirst));
	makeMenu("names", "Events", choicesOf(events.name, summary.names).sort(commonestFirst));
}
