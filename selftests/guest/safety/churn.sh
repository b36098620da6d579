#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Modules, CPUs and tools come and go under running probes.
# guest: timeout=400 kernel=first --append iomem=relaxed
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

cpu1=/sys/devices/system/cpu/cpu1/online

# namesakes POINT: prints the hits by module, from 100 and 1000 calls.
namesakes() {
	start s -e 'global hits
	probe begin { println("ready") }
	probe '"$1"' { hits[probemod()]++ }
	probe end { foreach (name+ in hits) println(name, " ", hits[name]) }'
	drive subject calls 100
	drive subject_twin calls 1000
	finish s INT
	expect_clean
}

test_module_name_picks_among_namesakes() {
	load_subjects subject subject_twin
	namesakes 'module("subject_twin").function("subject_work")'
	expect_out 'subject_twin 1000'
	namesakes 'module("subject").function("subject_work").return'
	expect_out 'subject 100'
	namesakes 'kprobe.function("subject_work")'
	expect_out 'subject 100' 'subject_twin 1000'
}

in_subject='global hits
probe begin { println("ready") }
probe module("subject").function("subject_work"),
      module("subject").function("subject_work+5"),
      module("subject").function("subject_work").return,
      module("subject").trace("subject_event") { hits++ }
probe end { println(hits) }'

# subject_twin is loaded at the addresses that subject had, and must not be confused with it.
test_probes_of_a_reloaded_module_are_reported_gone() {
	local i

	load_subjects subject
	start s -v -e "$in_subject"
	drive subject calls 100
	for ((i = 0; i < 100; i++)); do
		rmmod subject
		if ((i % 10 == 0)); then
			load_subjects subject_twin
			drive subject_twin calls 10
			rmmod subject_twin
		fi
		load_subjects subject
		drive subject calls 10
	done
	finish s INT
	expect_status 0
	expect_out 400
	expect_in err '^WARNING: 4 probes are gone'
	expect "probes named as gone" "$(grep -c 'subject.*: gone with its module' err)" 4

	start s -e "$in_subject"
	drive subject calls 100
	finish s INT
	expect_clean
	expect_out 400
}

test_tool_is_killed_after_its_module_has_gone() {
	load_subjects subject
	start s -e "$in_subject"
	try rmmod sonde
	expect_in err 'in use'
	rmmod subject
	load_subjects subject
	drive subject calls 1000000000 &
	finish s KILL
	has_no_hooks || fail "hooks are left: $(hooks)"
	unload
	drive subject calls 100
}

test_cpu_comes_and_goes_with_work_on_it() {
	local round line

	trap 'echo 1 >$cpu1' EXIT
	echo 0 >$cpu1
	start s -e '
	global calls, round, told
	probe begin { println("ready") }
	probe syscall.getsid, kernel.function("__x64_sys_getsid").return {
		if (execname() == "calls") calls[cpu()]++
	}
	probe syscall.getpgid { if (execname() == "calls" && cpu() == 0) round++ }
	probe timer.profile { if (cpu() == 1 && told != round) println("sampled ", told = round) }
	probe end { println(calls[0], " ", calls[1]) }'
	for ((round = 1; round <= 100; round++)); do
		echo 1 >$cpu1
		calls 2 10 getsid getpgid
		until [[ ${line-} == "sampled $((10 * round))" ]]; do
			read -r -t $patience -u "${reader[s]}" line || fail "no sample in round $round"
		done
		echo 0 >$cpu1
	done
	finish s INT
	expect_clean
	expect_out '2000 2000'
}

run_cases
