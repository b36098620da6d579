#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs each scripts/NAME.d, as check_script describes. Its stderr must be NAME.err,
# or empty if there is none.
# guest: timeout=600 kernel=first
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

check_d() {
	local path=$here/scripts/$1 errors=/dev/null

	[[ ! -e $path.err ]] || errors=$path.err
	# Headings show the CPU.
	check_script "$path.d" taskset -c 0 sonde dtrace -s
	sed 's/: pid [0-9]* /: pid N /' err | diff -au "$errors" - ||
		fail "stderr differs"
}

run_scripts check_d "$here"/scripts/*.d
