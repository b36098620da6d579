# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the tests of D share.

# quietly ARG...: a session with -q that must succeed, with no loss or error.
quietly() {
	try sonde dtrace -q "$@"
	expect_clean
}

# squeezed FILE: its lines that are not empty, with single spaces, between commas.
squeezed() {
	awk 'NF { $1 = $1; print }' "$1" | paste -sd ,
}

# background ARG...: returns once the probes are live. $tool is its pid.
background() {
	env --default-signal sonde dtrace "$@" >out 2>err &
	tool=$!
	await grep -qs matched err
}

await_tool() {
	status=0
	wait "$tool" || status=$?
}

# dropped KIND: the sum of those lines.
dropped() {
	sed -n "s/^dtrace: \([0-9]*\) $1s\?$/\1/p" err | awk '{ n += $1 } END { print n + 0 }'
}
