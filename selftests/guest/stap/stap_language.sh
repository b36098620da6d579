#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs each NAME.stp here, as check_script describes. With "# no oracle: WHY",
# the real SystemTap is not held to it; see ../oracle.
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

check_stap() {
	check_script "$suite/lang/$1.stp" sonde stap
}

run_scripts check_stap "$suite"/lang/*.stp
