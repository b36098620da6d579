#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde trace stream prints events while the command runs.
# guest: timeout=300
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# The command goes on only once its first event has been printed.
test_events_come_while_it_runs_and_in_order_of_time() {
	# shellcheck disable=SC2016
	try sonde trace stream -e sched_process_exit -f 'comm == "true"' bash -c '
		taskset 2 true
		until [[ -s out ]]; do sleep 0.2; done
		for mask in 1 2 1; do taskset $mask true; done'
	expect_clean
	expect CPUs "$(awk '{ printf "%s", $2 }' out)" '[001][000][001][000]'
	expect_in out '^ +true-[0-9]+ +\[001\] +[0-9]+\.[0-9]{6}: sched_process_exit: +comm=true pid='
}

run_cases
