#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A host with no compiler: the ready-made module, the unit, and a group's access.
# shellcheck source=selftests/long/install/guest.sh
. "$(dirname "$0")/guest.sh"

rm -f /usr/bin/{,x86_64-linux-gnu-}{gcc*,cc,clang*,as,ld*,make} /usr/sbin/dkms \
	"/lib/modules/$release/build"

install_version() {
	succeed dpkg -i "$debs/sonde_$1_amd64.deb" "$debs/sonde-module-${release}_$1_amd64.deb"
}

# A user's systemd runs a unit as the system's does, and need not be process 1.
start_systemd() {
	export XDG_RUNTIME_DIR=/run/user/0
	mkdir -p /run/systemd/system $XDG_RUNTIME_DIR/systemd/user/sonde@.service.d
	mount -t cgroup2 cgroup2 /sys/fs/cgroup
	cp /lib/systemd/system/sonde@.service $XDG_RUNTIME_DIR/systemd/user
	printf '[Service]\nStandardOutput=append:%s\n' "$PWD/journal" \
		>$XDG_RUNTIME_DIR/systemd/user/sonde@.service.d/output.conf
	/lib/systemd/systemd --user &
	await test -S $XDG_RUNTIME_DIR/systemd/private
}

test_profile_runs_with_no_compiler() {
	! command -v cc gcc gcc-12 clang make || fail "there is a compiler"
	install_version "$OLD"
	expect "signer" "$(modinfo -F signer sonde)" ""
	expect_profile "$OLD"
}

test_upgrade_replaces_an_idle_module() {
	install_version "$NEW"
	expect "signer" "$(modinfo -F signer sonde)" "sonde test key"
	expect "loaded" "$(loaded_version)" "$NEW"
	expect_exact_count
}

test_unit_runs_a_session() {
	mkdir /etc/sonde
	cat >/etc/sonde/writes.stp <<-'END'
		global n, step
		probe syscall.write { if (execname() == @1) n += step }
		probe end { println(@2, n) }
	END
	printf '%s\n' 'FLAGS=-G step=2' "ARGS=dd 'in all: '" >/etc/sonde/writes.env
	start_systemd
	succeed systemctl --user start sonde@writes
	rm -r /etc/sonde/writes.stp
	write_times 150
	succeed systemctl --user stop sonde@writes
	expect_in journal '^in all: 300$'
	refuse systemctl --user start sonde@missing
	expect_in journal 'cannot read /etc/sonde/missing.stp'
	rm -r /etc/sonde /run/systemd
}

test_examples_admit_a_group() {
	local examples=/usr/share/sonde/access
	local script=(sonde stap -e 'probe oneshot { println(6 * 7) }')

	expect "the device" "$(stat -c '%a %G' /dev/sonde)" "600 root"
	groupadd --gid 4242 sonde
	cp $examples/60-sonde.rules /etc/udev/rules.d
	sed s/GID/4242/ $examples/modprobe.conf >/etc/modprobe.d/sonde.conf
	cp $examples/modules-load.conf /etc/modules-load.d/sonde.conf
	rmmod sonde
	succeed /lib/systemd/systemd-modules-load /etc/modules-load.d/sonde.conf
	succeed udevadm test /sys/class/misc/sonde
	expect "the device" "$(stat -c '%a %G' /dev/sonde)" "660 sonde"
	succeed setpriv --reuid 4000 --regid 4000 --groups 4242 "${script[@]}"
	expect_out 42
	refuse setpriv --reuid 4000 --regid 4000 --clear-groups "${script[@]}"
	rm /etc/udev/rules.d/60-sonde.rules /etc/{modprobe,modules-load}.d/sonde.conf
}

test_removal_waits_for_sessions() {
	expect_removal_to_wait dpkg --remove "sonde-module-$release" sonde
}

test_purge_leaves_nothing() {
	succeed dpkg --purge "sonde-module-$release" sonde
	expect_nothing_left
}

run_cases
