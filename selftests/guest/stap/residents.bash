# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For tests that attach to a `resident` which is running already.

is_reading() {
	grep -qs '^0 0x0 ' "/proc/$1"/task/*/syscall
}

open_gate() {
	[[ -p gate ]] || mkfifo gate
	exec {gate}<>gate
}

# settle COMMAND...: $server waits for release.
settle() {
	open_gate
	"$@" <gate &
	server=$!
	await is_reading $server
}

# Lets each of the case's residents do its work, and waits for their ends.
release() {
	printf '\n%.0s' "$@" >&"$gate"
	wait "$@"
}

# counter NAME ARG...: starts a ready script or a script as a named session.
counter() {
	try sonde start "$@"
	expect_clean
}

# d_counter NAME PID FILE FUNCTION: counts a function's calls with D's pid provider.
d_counter() {
	counter "$1" -q -p "$2" -n "pid\$target:$3:$4:entry { @[probefunc] = count(); }"' END { printa("%@d %s\n", @); }'
}

# counted NAME LINE...: stops it. Its table, without the head, must be that.
counted() {
	try sonde stop "$1"
	expect_clean
	sed -Ei '/CALLS FUNCTION/d; /^$/d; s/^ +//' out
	expect_out "${@:2}"
}

# begin_profile ARG...; end_profile leaves the stacks in p.folded.
begin_profile() {
	env --default-signal sonde profile -v -o p.folded "$@" >p.out 2>p.err &
	profiler=$!
	await has_started
}

has_started() {
	kill -0 "$profiler" || fail "the profile did not start: $(<p.err)"
	grep -qs 'has started' p.err
}

end_profile() {
	kill -INT "$profiler" 2>/dev/null || true
	wait "$profiler" || fail "the profile failed: $(<p.err)"
}

# expect_stacks REGEX: p.folded has one stack, and this is it.
expect_stacks() {
	[[ $(<p.folded) =~ ^$1$ ]] || fail "the stacks are: $(<p.folded)"
}
