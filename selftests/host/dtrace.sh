#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The parts of dtrace's command line that need no module. Each line has -e, -l or an error.
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

PATH=$BUILD:$PATH

compiles() {
	try sonde dtrace -e "$@"
	expect_clean
	expect_out
}

# refused STATUS REGEX ARG...
refused() {
	try sonde dtrace -e "${@:3}"
	expect_status "$1"
	expect_in err "$2"
	expect_out
}

test_bad_usage_has_status_2() {
	local flag

	refused 2 'no probes were given'
	refused 2 'unknown flag -j' -qj -n BEGIN
	refused 2 'did you mean --for' --fro 1s -n BEGIN
	refused 2 '-n needs a value' -n
	refused 2 "put '--' before a negative" -n 'BEGIN { trace($1) }' -1
	refused 2 'takes a duration' -n BEGIN --for soon
	refused 2 'only one -o' -n BEGIN -o a -o b
	refused 2 'only one -c or -p' -n BEGIN -c true -c true
	refused 2 'only one -c or -p' -n BEGIN -p $$ -c true
	refused 2 'only one -c or -p' -n BEGIN -p $$ -p $$
	for flag in -h -G -i -a -A -H -L -S -X -32 -64; do
		refused 2 "dtrace's flag $flag is not supported" -n BEGIN $flag
	done
}

test_errors_have_status_1() {
	refused 1 'cannot read missing.d' -s missing.d
	refused 1 'needs -n' -s 'BEGIN { }'
	refused 1 '^<input>:1:[0-9]+: error' -n 'BEGIN { trace( }'
	refused 1 'no such process' -n BEGIN -p 2147483647
	refused 1 "cannot run 'no-such-program'" -n BEGIN -c no-such-program
}

test_options_take_sizes_rates_and_switches() {
	local option flags=()

	for option in aggsize=16M bufsize=0x1000 dynvarsize=1g strsize=64k scratchsize=1 \
		quiet=TRUE quiet=off zdefs stackindent=0 unwindsize=0 switchrate=10hz \
		aggrate=100ms cleanrate=50 nspec=4 specsize=1m bufpolicy=switch \
		bufresize=manual evaltime=main; do
		flags+=(-x "$option")
	done
	compiles "${flags[@]}" -b 4m -n BEGIN
}

test_bad_option_is_refused_with_its_hint() {
	local option pattern

	while read -r option pattern; do
		refused 1 "$pattern" -x "$option" -n BEGIN
		refused 1 "$pattern" -s - <<<"#pragma D option $option"$'\nBEGIN {}'
	done <<-'END'
		strsize=65537 a size from 1 to 64k, not '65537'
		strsize=0 a size from 1 to 64k
		strsize write strsize=VALUE
		scratchsize=2m a size from 1 to 1m
		aggsize=1x not '1x'
		aggsize=-1 not '-1'
		aggsize=16777217t not '16777217t'
		stackframes=1k a number from 1 to 1024
		quiet=maybe true, false or no value
		switchrate=10parsecs such as 10hz
		bufresize=never auto\|manual
		qiuet did you mean 'quiet'
		bufpolicy=ring sonde start
		bufpolicy=fill option bufpolicy=fill is not supported
		cpu=0 /cpu == 0/
		aggpack option aggpack is not supported
	END
	refused 1 'bufsize takes a size' -b lots -n BEGIN
}

test_command_line_beats_a_pragma() {
	printf '%s\n' '#pragma D option defaultargs' 'BEGIN { trace($1) }' >lax.d
	compiles -s lax.d
	refused 1 'there is no argument 1' -x defaultargs=false -s lax.d
}

test_z_and_w_allow_what_is_otherwise_refused() {
	refused 1 no_such_call -n BEGIN -n syscall::no_such_call:entry
	compiles -Z -n BEGIN -n syscall::no_such_call:entry
	compiles -Zn 'syscall::no_such_call:entry { self->seen = 1 }'
	refused 1 'destructive|-w' -n 'BEGIN { system("true") }'
	compiles -wn 'BEGIN { system("true") }'
}

test_macros_without_the_preprocessor_get_a_warning() {
	try sonde dtrace -e -D MAXACTION=1 -n BEGIN
	expect_status 0
	expect_in err 'do nothing without -C'
}

test_compiling_runs_no_command() {
	compiles -c 'touch ran' -n 'BEGIN { trace($target) }'
	[[ ! -e ran ]] || fail "the command ran"
}

# listed ARG...: the rows, without their ids.
listed() {
	try sonde dtrace -l "$@"
	expect_clean
	awk 'NR > 1 { $1 = ""; print substr($0, 2) }' out | paste -sd ,
}

test_list_has_dtrace_s_columns() {
	try sonde dtrace -ln BEGIN
	expect_out '   ID   PROVIDER            MODULE                          FUNCTION NAME' \
		'    1     dtrace                                                     BEGIN'
	cp out once
	sonde dtrace -ln BEGIN -o list
	sonde dtrace -ln BEGIN -o list
	cat once once | cmp - list
}

test_each_flag_ends_a_description_at_its_own_field() {
	expect "-P" "$(listed -P dtrace)" 'dtrace BEGIN,dtrace END,dtrace ERROR'
	expect "-n" "$(listed -n getsid:entry | grep -o 'syscall[^,]*')" 'syscall vmlinux getsid entry'
	expect "-f" "$(listed -f syscall::getsid)" \
		'syscall vmlinux getsid entry,syscall vmlinux getsid return'
	expect "-m" "$(listed -m syscall:vmlinux)" "$(listed -P syscall)"
	listed >all
	expect_in all 'dtrace BEGIN' 'syscall vmlinux getsid entry'
}

test_verbose_list_has_the_types() {
	try sonde dtrace -lv -n BEGIN
	expect_in out $'^\tArgument Types$' $'^\t\tNone$'
}

test_version_and_link() {
	ln -s "$BUILD/sonde" dtrace
	expect "version" "$(./dtrace -V)" "dtrace: Sun D 2.0 ($(sonde --version))"
	try ./dtrace
	expect_status 2
}

test_run_and_start_tell_the_languages_apart() {
	echo 'BEGIN { trace($$1) }' >one.d
	{ echo '#!/usr/sbin/dtrace -Zs' && echo 'BEGIN, nothing:::here { }'; } >bare
	echo 'global g probe begin { println(@1, g) }' >one.stp
	for line in 'run -e one.d word' 'run -x quiet one.d -e word' 'run -e -- one.d -5' \
		'run bare -e' 'start name -e one.d word' 'start -e -s one.d name word' \
		'start name.d -en BEGIN' 'run -p4 one.stp one.d' 'run -p4 -o log.d one.stp word' \
		'run -p4 -s 1 one.stp word' 'start name.d -p4 one.stp word'; do
		# shellcheck disable=SC2086
		try sonde $line
		expect "$line" "$status $(<err)" '0 '
	done
	try sonde run -T 5 one.d word
	expect_status 2
	expect_in err 'unknown flag -T' 'sonde dtrace --help'
}

test_flags_on_the_first_line_count_even_in_a_pipe() {
	local script=$'#!/usr/bin/stap -p1\nprobe nonesuch {}'

	echo "$script" >bare
	try sonde run bare
	expect_clean
	try sonde run - <<<"$script"
	expect_clean
	try sonde stap -p4 bare
	expect_in err nonesuch
}

test_a_flag_on_the_shebang_line_is_not_overridden() {
	printf '#!/usr/bin/stap -p1 -o a --col=never\nprobe begin {}\n' >one.stp
	try sonde run one.stp
	expect_clean
	try sonde run one.stp -o b
	expect_status 1
	expect_in err 'only one -o'
}

test_start_refuses_what_needs_the_tool() {
	try sonde start name -en BEGIN -c true
	expect_in err 'pass -p PID'
	try sonde start name -ln BEGIN
	expect_in err 'sonde dtrace -l'
	try sonde start -en BEGIN
	expect_in err 'takes a name'
}

run_cases
