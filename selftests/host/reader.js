// SPDX-License-Identifier: GPL-2.0
// What formats.sh adds to a flame graph to use it as a reader would: by events,
// and by what the page then shows.
"use strict";

const reader = (() => {
	/** @param {string} id */
	const find = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
	const graph = /** @type {HTMLCanvasElement} */ (find("graph"));
	const log = document.createElement("pre");

	/**
	 * The middle of a row, counted from the root, at a share of the width.
	 * @param {number} across
	 * @param {number} row
	 */
	function place(across, row) {
		const { left, width, top, bottom } = graph.getBoundingClientRect();
		const inverted = find("invert").getAttribute("aria-pressed") === "true";
		const distance = (row + 0.5) * ROW;

		return { clientX: left + across * width, clientY: inverted ? top + distance : bottom - distance };
	}

	/** @param {unknown} line */
	function say(line) {
		log.textContent += `\nsaw: ${line}\n`;
	}

	log.hidden = true;
	document.body.append(log);
	addEventListener("error", (event) => say(event.message));
	return {
		say,
		/** @param {string} id */
		read: (id) => say(find(id).textContent),
		/** @param {string} id */
		press: (id) => find(id).click(),
		/** @type {(across: number, row: number) => void} */
		point(across, row) {
			graph.dispatchEvent(new MouseEvent("mousemove", place(across, row)));
			say(find("tip").hidden ? "nothing" : find("status").textContent);
		},
		/** @type {(across: number, row: number) => void} */
		click(across, row) {
			graph.dispatchEvent(new MouseEvent("click", place(across, row)));
		},
		/** @param {string} text */
		search(text) {
			/** @type {HTMLInputElement} */ (find("search")).value = text;
			find("search").dispatchEvent(new Event("input"));
			say(find("matched").textContent);
		},
		/** @type {(across: number, row: number) => void} */
		colour(across, row) {
			const { left, top } = graph.getBoundingClientRect();
			const { clientX, clientY } = place(across, row);
			const [red, green, blue] =
				graph.getContext("2d")?.getImageData(clientX - left, clientY - top, 1, 1).data ?? [];

			say(red > green && green > blue ? "orange" : red < green && green < blue ? "blue" :
				green < red && red < blue ? "purple" : "another colour");
		},
	};
})();
