#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Following the mappings of many processes at once.
# guest: timeout=400 kernel=first --server
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# There is room for the parent's mappings twice, and not for each child's.
test_children_share_their_parents_mappings_and_outlive_it() {
	trace -c 'forks 300 30' -D MAXMAPPINGS=800 -e '
	global stacks
	probe syscall.getsid { if (execname() == "forks") stacks[ubacktrace()]++ }
	probe end { foreach (stack in stacks) { print_ustack(stack); println(stacks[stack]) } }'
	expect callers "$(frames out | sed -n 2,4p | xargs)" 'inherit bequeath main'
	expect calls "$(grep -x '[0-9]*' out)" 30
}

run_cases
