#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel stack has the same callers with frame pointers as with ORC, also where
# the code has no frame of its own.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

load_subjects callers

# ENDBR comes first, if the kernel has it.
endbr=$((4 * $(grep -c ' ibt_selftest$' /proc/kallsyms || true)))

# Counts the three frames from a leaf on. Frames above it are an interrupt's.
chains='global chains
function note() {
	for (i = 0; i < 12; i++) {
		try { name = symname(stack(i)) } catch { return }
		if (name !~ "^(framed|bare|stale)_leaf$") continue
		chains[name . " " . symname(stack(i + 1)) . " " . symname(stack(i + 2))]++
		return
	}
}
probe begin { println("ready") }
probe end { foreach (chain+ in chains) println(chain, " ", chains[chain]) }'

test_kprobe_has_its_caller_at_each_instruction() {
	local offset points=()

	# Its start, then push, mov, dec, pop and the nop after that.
	for offset in 0 1 4 9 10; do
		points+=("module(\"callers\").function(\"framed_leaf+$((endbr + offset))\")")
	done
	start s -e "$chains probe $(IFS=,; echo "${points[*]}"),
		module(\"callers\").function(\"bare_leaf\") { note() }"
	drive callers direct 1
	drive callers indirect 1
	finish s INT
	expect_clean
	expect_out 'bare_leaf outer repeat 2' 'framed_leaf outer repeat 5'
}

# interrupted PROBE: each leaf is interrupted there, and has only its true chain.
interrupted() {
	local how

	start s -e "$chains probe $1 { note() }"
	for how in direct indirect stale; do
		drive callers $how 60000000
	done
	finish s INT
	expect_status 0
	sed -i 's/ [0-9]*$//' out
	expect_out {bare,framed,stale}'_leaf outer repeat'
}

test_sample_has_its_caller_and_no_false_one() {
	interrupted timer.profile
}

test_stack_through_an_interrupt_has_the_interrupted_codes_caller() {
	interrupted 'kernel.function("hrtimer_interrupt")'
}

run_cases
