# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the guests' tests share. Their cases run in order, and each takes the
# system as the one before left it.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

patience=2400
release=$(uname -r)
debs=$BUILD/deb
PATH=$here:/usr/local/bin:/usr/sbin:/usr/bin
export CCACHE_READONLY=1 CCACHE_NOSTATS=1

writes='global n
	probe begin { println("ready") }
	probe syscall.write { if (execname() == "dd") n++ }
	probe end { println(n) }'

write_times() {
	dd if=/dev/zero of=/dev/null bs=1 count="$1" status=none
}

# add_kernel RELEASE [HEADERS]: without its own modules, for depmod's sake.
add_kernel() {
	mkdir -p "/lib/modules/$1"
	ln -s "${2-$HEADERS/$1/build}" "/lib/modules/$1/build"
	touch "/lib/modules/$1"/modules.{order,builtin,builtin.modinfo}
	depmod "$1"
}

# Hides the checkout, and from then on keeps all changes in /run/changes.
prepare_guest() {
	local folder

	cd /
	mount -t tmpfs hidden "$PRODUCTS"
	mount -t tmpfs hidden "$CHECKOUT"
	umount "/lib/modules/$release"
	add_kernel "$release"
	# The host may be a container, and indexing its manual takes minutes.
	rm -f /.dockerenv /var/lib/man-db/auto-update
	mkdir /run/before
	mount --bind / /run/before
	for folder in /etc /usr /var; do
		mkdir -p /run/{changes,work}$folder
		mount -t overlay overlay $folder \
			-o lowerdir=$folder,upperdir=/run/changes$folder,workdir=/run/work$folder
	done
}

# Other than the records of dpkg and depmod, and the key that DKMS has for all.
new_paths() {
	local path

	find /run/changes -mindepth 1 ! -type c -printf '/%P\n' | while read -r path; do
		case $path in
		*sonde*) ;;
		/var/lib/dpkg/* | /var/log/* | /var/lib/dkms/mok.*) continue ;;
		/usr/lib/modules/*/modules.*) continue ;;
		esac
		[[ -e /run/before$path || -L /run/before$path ]] || echo "$path"
	done
}

expect_nothing_left() {
	expect "left behind" "$(new_paths)" ""
	expect "loaded" "$(loaded_version)" ""
	! grep -s sonde /lib/modules/*/modules.dep || fail "depmod still knows it"
}

loaded_version() {
	[[ ! -d /sys/module/sonde ]] || cat /sys/module/sonde/version
}

succeed() {
	try "$@"
	expect_status 0
}

refuse() {
	try "$@"
	expect_that "status != 0" "$* fails"
}

# expect_dkms VERSION RELEASE...
expect_dkms() {
	local each lines=()

	for each in "${@:2}"; do
		lines+=("sonde/$1, $each, x86_64: installed")
		expect "the module of $each" "$(modinfo -k "$each" -F version sonde)" "$1"
	done
	succeed dkms status
	expect_out "${lines[@]}"
}

# expect_profile VERSION: and the tool must load that module by itself.
expect_profile() {
	expect "loaded" "$(loaded_version)" ""
	succeed sonde profile -o - -- dd if=/dev/urandom of=/dev/null bs=1M count=50
	expect_in out 'chacha'
	expect "loaded" "$(loaded_version)" "$1"
}

# The overload guard would end a session whose workload does nothing else.
lift_guard() {
	echo 100 >/sys/module/sonde/parameters/overload_percent
}

expect_exact_count() {
	lift_guard
	trace -e "$writes" -c 'dd if=/dev/zero of=/dev/null bs=1 count=300 status=none'
	expect_out ready 300
}

# expect_removal_to_wait COMMAND...: for a session's results.
expect_removal_to_wait() {
	lift_guard
	succeed sonde start writes -e "$writes"
	write_times 200
	refuse "$@"
	expect_in err 'sessions are running or hold results' "sonde stop NAME"
	write_times 50
	succeed sonde stop writes
	expect_out ready 250
}

prepare_guest
