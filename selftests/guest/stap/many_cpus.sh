#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Timers' reports are complete on eight CPUs, although their work grows with each CPU.
# guest: timeout=400 kernel=first --server
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# Each CPU adds its own power of two to every key. The isolated one does too.
test_a_timer_reports_12500_histograms_from_eight_cpus() {
	reload max_memory_mb=400
	trace -D SAMPLE_CPUS=0-7 -e '
	global times[12500], next_key, finished
	probe timer.profile {
		first = next_key[cpu()]
		if (first == 12500) next
		for (key = first; key < first + 250; key++) times[key] <<< 1 << cpu()
		if ((next_key[cpu()] = key) == 12500) finished <<< 1
	}
	probe timer.ms(100) {
		if (@count(finished) < 8) next
		foreach (key in times) {
			rows++
			right += @sum(times[key]) == 255 && @hist_log(times[key])[72] == 1
		}
		delete times
		foreach (key in times) left++
		println(rows, " ", right, " ", left)
		exit()
	}'
	expect_out '12500 12500 0'
}

run_cases
