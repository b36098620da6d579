#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every command has --help with examples, and the manual and completion keep up with it.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD
PATH=$BUILD:$PATH
export LC_ALL=C
# shellcheck source=/dev/null
. tools/completion/sonde

commands=$(sonde --complete '')
limits=$(sonde --complete stap -D '' | tr -d =)
options=$(sonde --complete dtrace -x '')

# listed COMMAND...: the subcommands in its --help.
listed() {
	sonde "$@" --help | sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p'
}

# flags_in_help COMMAND...: in its usage and its table, but not in prose or examples.
flags_in_help() {
	sonde "$@" --help | sed -n '/^Examples/q; /^\(Usage:\|       sonde \)/p
		s/^\(  -[^ ]*\( [^ ]\+\)*\).*/\1/p' |
		{ grep -oP '(?<=[ [])--?[A-Za-z][a-z-]*' || true; } | sort -u
}

# names_in_help COMMAND FLAG: the list that ends the flag's text, sorted.
names_in_help() {
	sonde "$1" --help | sed -n "/^  $2 /,/^  -/{/^  $2 \|^   /p}" | tr '\n,' '  ' |
		sed 's/.*://' | xargs -n1 | sort | xargs
}

# page NAME: as plain text. Some only point to another.
page() {
	local file=$top/tools/man/$1.8 link

	link=$(sed -n 's|^\.so man8/||p' "$file")
	groff -man -Tascii -P-cbou -rLL=500n "${file%/*}/${link:-$1.8}"
}

# offers WORD...: what Tab gives for the last word, as the shell splits them.
offers() {
	local COMP_WORDS=(sonde "$@") COMP_CWORD=$# COMPREPLY

	_sonde sonde "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}" || true
	printf '%s\n' "${COMPREPLY[@]}" | sort | paste -sd ' '
}

test_every_command_has_help_with_examples() {
	local command

	expect_that "$(wc -w <<<"$commands") >= 5" "commands"
	for command in $commands; do
		try sonde "$command" --help
		expect_clean
		expect_in out "^Usage: sonde $command"
		sed -n '/^Examples:/,$p' out >examples
		expect_in examples "sonde $command"
	done
}

test_manual_has_every_command_and_flag() {
	local command flag

	page sonde >overview
	for command in $commands; do
		expect_in overview "sonde $command\>"
		page "sonde-$command" >text
		for flag in $(flags_in_help "$command"); do
			expect_in text "[ []$flag\>"
		done
	done
}

test_each_trace_command_has_help_a_page_and_completion() {
	local names name flag

	names=$(listed trace)
	expect_that "$(wc -w <<<"$names") >= 5" "commands of trace"
	expect "commands" "$(offers trace '')" "$(sort <<<"$names" | xargs)"
	page sonde-trace >text
	for name in $names; do
		try sonde trace "$name" --help
		expect_clean
		expect_in out "^Usage: sonde trace .*$name" '^Examples?:'
		expect_in text "\<$name\>"
		offers trace "$name" - >offered
		for flag in $(flags_in_help trace "$name"); do
			expect_in text "[ []$flag\>"
			expect_in offered "(^| )$flag( |$)"
		done
		try sonde trace "$name" --no-such-flag
		expect_status 1
		expect_in err 'does not support --no-such-flag'
	done
}

test_manual_has_no_flag_that_help_lacks() {
	local command flag flags sharers sharer

	for command in stap dtrace profile start; do
		page "sonde-$command" >text
		sharers=$(sed -n '/^SYNOPSIS/,/^DESCRIPTION/s/^ *sonde \([a-z]*\).*/\1/p' text)
		for sharer in $sharers; do
			flags_in_help "$sharer"
		done >known
		flags=$(sed -n '/^OPTIONS/,/^[A-Z]/{/^ \{7\}-/p}' text |
			grep -oP '(^ +|, )\K--?[A-Za-z][a-z-]*')
		for flag in $flags; do
			expect_in known "^$flag$"
		done
	done
}

test_manual_has_every_limit_and_parameter() {
	local name names release

	page sonde-stap >text
	for name in $limits; do
		expect_in text "\<$name\>"
	done
	page sonde-dtrace >text
	for name in $options; do
		expect_in text "^ {7}([a-z]+, )*$name\>"
	done
	page sonde | sed -n '/^MODULE PARAMETERS/,/^[A-Z]/p' >text
	release=$("$top/scripts/fetch-kernel" "${KERNELS%% *}")
	names=$(modinfo -F parm "$BUILD/$release/sonde.ko" | grep -o '^[a-z_]*')
	for name in $names; do
		expect_in text "^ {7}([a-z_]+, )*$name\>"
	done
}

# As lintian does.
test_manual_is_well_formed() {
	local file

	cp -R "$top/tools/man" man8
	for file in man8/*; do
		try env LC_ALL=C.UTF-8 MANROFFSEQ= MANWIDTH=80 man --warnings -E UTF-8 -l -Tutf8 -Z "$file"
		expect_clean
		grep -q '^\.so ' "$file" || lexgrog "$file"
	done
}

test_completion_has_every_command_flag_and_limit() {
	local command flag

	expect "commands" "$(offers '')" "$(listed | sort | xargs)"
	expect "flags" "$(offers -)" '--help --version'
	for command in $commands; do
		offers "$command" - >offered
		for flag in $(flags_in_help "$command") --help; do
			expect_in offered "(^| )$flag( |$)"
		done
	done
	expect "limits" "$(offers profile -D '' | tr -d =)" "$(names_in_help stap -D)"
	expect "D's options" "$(offers dtrace -x '')" "$(names_in_help dtrace -x)"
	expect_that "$(wc -w <<<"$limits") >= 16 && $(wc -w <<<"$options") >= 26" "names"
}

test_completion_knows_what_comes_next() {
	touch top.stp
	expect "a script" "$(offers run -v top.)" top.stp
	expect "stap's flags" "$(offers run --l)" '--ldd --list'
	expect "a ready script" "$(offers run tr)" 'triage truss'
	expect "one after a name" "$(offers start name tri)" triage
	expect "its flags" "$(offers start name faults --c)" --cgroup
	expect "a format" "$(offers show name --format p)" prometheus
	expect "those that start lacks" "$(offers start name -c)" ''
	expect "a limit" "$(offers stap -DMAXA)" -DMAXACTION=
	expect "its value" "$(offers stap -D MAXACTION =)" ''
	expect "a macro" "$(offers dtrace -D '')" ''
	expect "an option after a D file" "$(offers run top.d -x stackf)" stackframes
	expect "dtrace's flags" "$(offers start name top.d -Z)" -Z
	expect "and not stap's" "$(offers start name top.d -T)" ''
	expect "a number" "$(offers stap -T '')" ''
	expect "a colour" "$(offers stap --color = n)" never
	expect "the colours" "$(offers stap --color =)" 'always auto never'
	expect "a command" "$(offers profile -- sond)" 'sonde sonde-trace'
	[[ " $(offers profile -p '') " == *" $$ "* ]] || fail "no pids are offered"
}

run_cases
