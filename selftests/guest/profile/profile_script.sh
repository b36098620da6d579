#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A profile of a busy process, reported from the sampling interrupt itself.
# guest: timeout=300 kernel=last --kaslr
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

chains=$suite/workloads/chains

# profile DEPTH ARG...: profiles a process that spins on one CPU.
profile() {
	exec 3< <(exec taskset -c 1 chains spin "$1")
	busy=$!
	trap 'kill $busy' EXIT
	read -r -t $patience -u 3
	try sonde stap --ldd -d "$chains" --all-modules -D MAXMAPENTRIES=10240 \
		-D MAXACTION=20000 -D MAXTRACE=40 -D MAXSTRINGLEN=4096 \
		-D MAXBACKTRACE=40 -x $busy "${@:2}" --vp 00001
	expect_status 0
	expect_not_in err 'WARNING|ERROR|skipped|dropped'
	expect_not_in out '\[sonde\]'
	awk '/^\t/ { if (rows++ && $1 > last) exit 1; last = $1 }' out ||
		fail "the rows are not in descending order"
}

test_example_finds_the_hot_function_and_its_callers() {
	profile 2 -G seconds=2 "$suite/examples/profile.stp"
	sed '/^\t/q' out | frames | xargs >hottest
	expect_in hottest '^leaf (zero|one) (zero|one) main( |$)'
	expect_in out 'libc\.so'
}

# As the example, but it runs for a number of stacks, however slow the guest.
test_thousands_of_deep_stacks_lose_nothing() {
	local rows counted samples

	cat >profile.stp <<-'EOF'
		global stacks, samples, done
		probe timer.profile {
			if (pid() != target()) next
			if (!done) {
				stacks[backtrace(), ubacktrace()] <<< 1
				samples++
				next
			}
			foreach ([kernel, user] in stacks- limit 1000) {
				print_stack(kernel)
				print_ustack(user)
				printf("\t%d\n", @count(stacks[kernel, user]))
			}
			exit()
		}
		probe timer.s(1) {
			foreach ([kernel, user] in stacks) rows++
			if (rows >= 2000) done = 1
		}
		probe end {
			foreach ([kernel, user] in stacks) {
				rows++
				counted += @count(stacks[kernel, user])
			}
			printf("%d %d %d\n", rows, counted, samples)
		}
	EOF
	profile 44 profile.stp
	read -r rows counted samples < <(tail -n 1 out)
	expect "samples in the array" "$counted" "$samples"
	expect_that "$rows >= 2000" "distinct stacks"
	expect "rows printed" "$(grep -c $'^\t' out)" 1000
	expect_that "$(grep -cE ' : (leaf|zero|one)\+' out) > 39000" "named frames"
}

run_cases
