# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
# What the tests of the library's providers share.
# shellcheck source=selftests/support/events.bash
. "${0%/*}/../../support/events.bash"

# "during" is true between the two marks of `events`.
marks='
int marks;
inline int during = marks == 1;
syscall::getsid:entry /pid == $target/ { marks++; }'

# quietly ARG...: a session that must succeed, with no fault or loss.
quietly() {
	try sonde dtrace -q "$@"
	expect_clean
	sed -i '/^$/d' out
}
