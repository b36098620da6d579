# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A host that has sonde installed, for a test to break. It is laid over the guest
# in a mount namespace, so the next test never sees it.

[[ ${IN_FIXTURE-} ]] || IN_FIXTURE=1 exec unshare --mount "$0"
# shellcheck source=selftests/support/lib.sh
. "${BASH_SOURCE[0]%/*}/../../support/lib.sh"

home=/run/sonde-installed
release=$(uname -r)
modules=/lib/modules/$release
module=$modules/updates/sonde.ko
headers=$(realpath "$modules/build")
version=$(modinfo -F version "$BUILD/$release/sonde.ko")
hello=(stap -e 'probe begin { println("ran"); exit() }')
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

for folder in "$modules" /boot /etc/modprobe.d /var/lib/dkms; do
	mkdir -p "$folder"
	mount -t tmpfs -o mode=755 none "$folder"
done
cp "$headers/.config" "/boot/config-$release"

# Made once in a guest, where anyone can reach it, and with no module beside the tool.
if [[ ! -d $home ]]; then
	mkdir -p $home "${module%/*}"
	cp -RL "$BUILD"/{sonde,library} $home
	strip -g -o "$module" "$BUILD/$release/sonde.ko"
	depmod 2>/dev/null
	cp -R "$modules" $home/modules
fi
PATH=$home:$PATH

# The module is ready-made and not loaded, and there are no headers.
install_afresh() {
	[[ ! -d /sys/module/sonde ]] || rmmod sonde
	rm -rf "${modules:?}"/* /etc/modprobe.d/* /var/lib/dkms/*
	cp -R $home/modules/* "$modules"
}

set_options() {
	echo "options sonde $*" >/etc/modprobe.d/sonde.conf
}

# doctor STATUS [PREFIX]...
doctor() {
	try "${@:2}" sonde doctor
	expect_status "$1"
	[[ ! -s err ]] || fail "stderr is not empty"
}

# expect_check VERDICT NAME REGEX [HINT]: a line of doctor's, and what is under it.
expect_check() {
	expect_in out "^$1 +$2 +.*$3"
	sed -n "\%^$1 *$2 %,/^[^ ]/{/^ /p}" out >hint
	[[ -z ${4-} ]] || expect_in hint "$4"
}

# expect_refusal REGEX...: the session did not run, and its stderr has these.
expect_refusal() {
	expect_status 1
	expect_out
	expect_in err "$@"
	expect_not_in err 'cannot open'
}

expect_session() {
	try "$@" "${hello[@]}"
	expect_clean
	expect_out ran
}
