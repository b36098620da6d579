#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs each NAME.d here, as check_script describes. Its stderr must be NAME.err,
# or empty if there is none.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

check_d() {
	local path=$suite/dlang/$1 errors=/dev/null

	[[ ! -e $path.err ]] || errors=$path.err
	# Headings show the CPU.
	check_script "$path.d" taskset -c 0 sonde dtrace -s
	sed 's/: pid [0-9]* /: pid N /' err | diff -au "$errors" - ||
		fail "stderr differs"
}

run_scripts check_d "$suite"/dlang/*.d
