#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The test machinery itself must be able to fail.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

guest() {
	try "$top/selftests/support/qemu/run" --kernel "${KERNELS%% *}" "$@"
}

# expect_tally 'PASSED FAILED' LINE...
expect_tally() {
	# shellcheck source=selftests/support/tally.sh
	. "$top/selftests/support/tally.sh"
	CASE='' tally test < <(printf '%s\n' "${@:2}") >out
	expect "passed and failed" "$passed $failed" "$1"
}

test_guest_returns_output_files_and_status() {
	guest --share share "echo \"it's\"; echo kept >/run/share/a; echo lost >b; exit 7"
	expect_status 7
	expect_out "it's"
	expect "the shared file" "$(<share/a)" kept
	[[ ! -e b ]] || fail "the guest wrote to the host"
}

test_kernel_warning_fails_a_command_that_succeeded() {
	guest 'echo "<4>WARNING: planted" >/dev/kmsg'
	expect_status 125
	expect_in err 'WARNING: planted'
}

test_only_a_breakpoint_that_is_not_there_is_blamed_on_the_emulator() {
	local oops='echo "<0>Oops: int3: 0000 [#1]" >/dev/kmsg; echo "<0>Code: 89 ea'

	guest "$oops e8 <04> 71\" >/dev/kmsg"
	expect_status 126
	guest "$oops cc <04> 71\" >/dev/kmsg"
	expect_status 125
}

test_sysctl_that_does_not_take_fails_the_guest() {
	guest --append 'sysctl.net.core.bpf_jit_harden=2 sysctl.net.core.bpf_jit_enable=9' true
	expect_status 125
	expect_in err 'bpf_jit_enable=9 did not take'
	expect_not_in err 'bpf_jit_harden=2 did not take'
}

test_time_limit_ends_the_guest() {
	guest --timeout 1 sleep 1000
	expect_status 124
}

test_cases_are_counted_one_by_one() {
	expect_tally '2 1' '# ok 1 a' '# not ok 2 b' '# ok 3 c' \
		'not ok 1 selftests: x: y # exit=1'
}

test_restarted_program_counts_once_and_keeps_its_failures() {
	expect_tally '2 0' '# ok 1 a' '# restarted' '# ok 1 a' '# ok 2 b' 'ok 1 selftests: x: y'
	expect_tally '1 1' '# not ok 1 a' '# restarted' '# ok 1 a' 'ok 1 selftests: x: y'
}

test_skip_is_a_failure() {
	expect_tally '1 1' '# ok 1 a' '# ok 2 b # SKIP' 'ok 1 selftests: x: y'
	expect_tally '0 1' 'ok 1 selftests: x: y # SKIP'
}

test_program_that_dies_or_runs_nothing_is_a_failure() {
	expect_tally '1 1' '# ok 1 a' 'not ok 1 selftests: x: y # TIMEOUT 5 seconds'
	expect_tally '1 1' '# ok 1 a' 'not ok 1 selftests: x: y # exit=139'
	expect_tally '0 1' 'ok 1 selftests: x: y'
}

test_failed_command_ends_a_case() {
	cat >planted.sh <<-EOF
		. "$top/selftests/support/lib.sh"
		test_planted() {
		false
		true
		}
		run_cases
	EOF
	CASE='' try bash planted.sh
	expect_status 1
	expect_in out '^not ok 1 planted'
}

# guest_test SUBJECT/FILE [WORDS]: a test with that "guest:" line, in a made-up tree.
guest_test() {
	mkdir -p "selftests/guest/${1%/*}"
	printf '# A test.\n%s\n' "${2:+# guest: $2}" >"selftests/guest/$1"
}

# Prints the programs of each boot in that tree.
print_plan() (
	shopt -s nullglob
	# shellcheck disable=SC2034
	names=()
	# shellcheck disable=SC2317
	die() { echo "$*" >&2 && exit 1; }
	# shellcheck source=selftests/support/runner.sh
	. "$top/selftests/support/runner.sh"
	plan_boots
	for boot in "${boots[@]}"; do
		echo "$boot:${programs_of[$boot]//guest\//}"
	done
)

test_programs_share_a_boot_only_if_they_need_the_same_guest() {
	guest_test a/one.sh timeout=5
	guest_test a/two.sh 'timeout=9 kernel=last'
	guest_test a/wide.sh 'timeout=5 --smp 4'
	guest_test b/lone.sh 'timeout=5 alone'
	guest_test b/three.sh timeout=5
	guest_test b/wider.sh 'timeout=5 --smp 4'
	print_plan >out
	expect_out 'a: a:one.sh a:two.sh' 'smp-4: a:wide.sh b:wider.sh' 'lone: b:lone.sh' \
		'b: b:three.sh'
}

test_a_missing_or_misspelt_guest_line_is_an_error() {
	local words

	for words in '' alone 'timeout=5 kernel=frist'; do
		guest_test a/one.sh "$words"
		! print_plan 2>err || fail "'$words' was accepted"
		expect_in err '^selftests/guest/a/one.sh: '
	done
}

run_cases
