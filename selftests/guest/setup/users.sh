#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whoever may not open the device is told why, and what would help.
# guest: timeout=180 kernel=last
# shellcheck source=selftests/guest/setup/fixture.bash
. "$(dirname "$0")/fixture.bash"

user=(setpriv --reuid 65534 --regid 65534 --groups users)

load_for_group() {
	install_afresh
	set_options group="$(getent group users | cut -d: -f3)"
	modprobe sonde
}

# expect_explained CHECK CAUSE HINT PREFIX...: by doctor and by a session alike.
expect_explained() {
	doctor 1 "${@:4}"
	expect_check FAIL "$1" "$2" "$3"
	try "${@:4}" sonde "${hello[@]}"
	expect_refusal "error: .*$2" "^hint: .*$3"
}

test_without_a_group_only_root_may_trace() {
	install_afresh
	expect_explained user 'only root may trace' 'as root' "${nobody[@]}"
}

test_user_outside_the_group_is_told_the_group() {
	load_for_group
	expect_explained user "the group 'users' may trace, and you are not in it" \
		'usermod -aG users nobody' "${nobody[@]}"
	sed 's/^users:.*/&,nobody/' /etc/group >group
	mount --bind group /etc/group
	try "${nobody[@]}" sonde "${hello[@]}"
	umount /etc/group
	expect_refusal 'you joined the group' '^hint: log in again'
}

test_unprivileged_user_needs_the_udev_rule() {
	load_for_group
	expect_explained device 'no udev rule' 'GROUP="users", MODE="0660"' "${user[@]}"
	chgrp users /dev/sonde
	chmod 660 /dev/sonde
	doctor 0 "${user[@]}"
	expect_check ok user "member of the group 'users'"
	expect_session "${user[@]}" sonde
	expect_explained user 'from inside a container' 'on the host' \
		unshare --pid --fork --mount-proc "${user[@]}"
}

test_unprivileged_user_cannot_load_the_module() {
	load_for_group
	rmmod sonde
	expect_explained user 'loading it needs root' modules-load.d "${user[@]}"
}

test_root_of_a_user_namespace_is_not_root() {
	install_afresh
	modprobe sonde
	expect_explained user 'user namespace' 'outside it' unshare --map-root-user
}

test_container_is_told_what_it_lacks() {
	install_afresh
	expect_explained user CAP_SYS_MODULE 'modprobe sonde' setpriv --bounding-set -sys_module
	modprobe sonde
	expect_explained user 'lacks CAP_SYS_ADMIN' cap-add setpriv --bounding-set -sys_admin
	expect_explained device 'there is no /dev/sonde' '--device /dev/sonde' \
		unshare --pid --fork --mount-proc sh -c 'mount -t tmpfs none /dev; exec "$@"' -
	expect_explained device 'blocks /dev/sonde' 'list of devices' \
		unshare --mount sh -c 'mount -o remount,bind,nodev /dev; exec "$@"' -
}

run_cases
