#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whoever may not open the device is told why, and what would help.
# guest: timeout=180 kernel=last
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

member=(setpriv --reuid 65534 --regid 65534 --groups users)

load_for_group() {
	install_afresh
	set_options group="$(getent group users | cut -d: -f3)"
	modprobe sonde
}

# expect_told CHECK CAUSE CURE PREFIX...: by doctor and by a session alike.
expect_told() {
	doctor 1 "${@:4}"
	expect_check FAIL "$1" "$2" "$3"
	try "${@:4}" sonde "${hello[@]}"
	expect_refusal "error: .*$2" "^hint: .*$3"
}

test_without_a_group_only_root_may_trace() {
	install_afresh
	expect_told user 'only root may trace' 'as root' "${nobody[@]}"
}

test_stranger_is_told_the_group() {
	load_for_group
	expect_told user "the group 'users' may trace, and you are not in it" \
		'usermod -aG users nobody' "${nobody[@]}"
	sed 's/^users:.*/&,nobody/' /etc/group >group
	mount --bind group /etc/group
	try "${nobody[@]}" sonde "${hello[@]}"
	umount /etc/group
	expect_refusal 'you joined the group' '^hint: log in again'
}

test_member_needs_the_udev_rule() {
	load_for_group
	expect_told device 'no udev rule' 'GROUP="users", MODE="0660"' "${member[@]}"
	chgrp users /dev/sonde
	chmod 660 /dev/sonde
	doctor 0 "${member[@]}"
	expect_check ok user "member of the group 'users'"
	expect_session "${member[@]}" sonde
	expect_told user 'from inside a container' 'on the host' \
		unshare --pid --fork --mount-proc "${member[@]}"
}

test_member_cannot_load_the_module() {
	load_for_group
	rmmod sonde
	expect_told user 'loading it needs root' modules-load.d "${member[@]}"
}

test_root_of_a_user_namespace_is_not_root() {
	install_afresh
	modprobe sonde
	expect_told user 'user namespace' 'outside it' unshare --map-root-user
}

test_container_is_told_what_it_lacks() {
	install_afresh
	expect_told user CAP_SYS_MODULE 'modprobe sonde' setpriv --bounding-set -sys_module
	modprobe sonde
	expect_told user 'lacks CAP_SYS_ADMIN' cap-add setpriv --bounding-set -sys_admin
	expect_told device 'there is no /dev/sonde' '--device /dev/sonde' \
		unshare --pid --fork --mount-proc sh -c 'mount -t tmpfs none /dev; exec "$@"' -
	expect_told device 'blocks /dev/sonde' 'list of devices' \
		unshare --mount sh -c 'mount -o remount,bind,nodev /dev; exec "$@"' -
}

run_cases
