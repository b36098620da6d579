#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ready scripts' list and help, and the command lines that they reject.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD
PATH=$BUILD:$PATH

# refused REGEX ARG...
refused() {
	try sonde "${@:2}"
	expect_status 1
	expect_in err "$1"
}

test_each_is_listed_and_has_help_a_test_and_a_row_in_the_manual() {
	local path name

	sonde run --list >list
	expect "JSON" "$(sonde run --list --format json | jq -r .name)" "$(cut -d' ' -f1 list)"
	for path in "$top"/tools/ready/*; do
		name=$(basename "${path%.*}")
		expect_in list "^$name +[a-z]"
		try sonde run "$name" --help
		expect_clean
		expect_in out "^Usage: sonde run $name " '^Examples:' "sonde (run|start [a-z]+) $name"
		sonde run "$name" --source | cmp - "$path"
		expect_in "$top/selftests/guest/library/ready_scripts.sh" "^test_$name"
		expect_in "$top/docs/ready.md" "^\| \`$name\>"
		expect_in "$top/tools/man/sonde-run.8" "^\.B $name\>"
	done
}

test_a_bare_name_is_never_a_file_and_one_with_an_ending_can_be() {
	echo 'probe planted {' | tee triage >triage.stp
	try sonde run triage --help
	expect_in out '^Usage: sonde run triage'
	refused 'triage.stp:' run triage.stp -p1
}

test_errors_are_reported_in_the_users_words() {
	refused "did you mean 'opensnoop'" run opensnop
	refused "did you mean 'sonde run triage'" triage
	refused 'truss needs -p PID' run truss
	refused 'funccount needs a function' run funccount -d 1
	refused 'whole host' run oomkill -p 1
	refused 'only one of -p' run faults -p 1 -c true
	refused '^sonde: error: -p 4194305: there is no such process' run faults -p 4194305
	refused '-d takes a duration' run faults -d soon
	refused 'no such cgroup' run faults --cgroup /nonesuch
	refused "unexpected '5'" run faults 5
	refused 'unknown flag -T' run faults -T 5
	refused 'a process comes after -p' run faults -x 1
	refused "'sonde show NAME --format prometheus'" run faults --format prometheus
	refused "give it to 'sonde show'" start a faults --format json
	refused 'text, json or prometheus' show a --format xml
	refused 'unknown flag -v' run --list -v
	refused "unexpected 'faults'" run --list faults
	refused "drop the '.d'" run faults.d
	refused "drop the '.d'" start a faults.d -d 1
	refused 'cannot read nonesuch.d' run nonesuch.d
}

run_cases
