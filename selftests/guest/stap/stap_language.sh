#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs each scripts/NAME.stp, as check_script describes. With "# no oracle: WHY",
# the real SystemTap is not held to it; see selftests/long/oracle.
# guest: timeout=600 kernel=first
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

check_stap() {
	check_script "$here/scripts/$1.stp" sonde stap
}

run_scripts check_stap "$here"/scripts/*.stp
