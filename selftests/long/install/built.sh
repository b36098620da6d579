#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The packages as they were built. This runs on the host.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

patience=600
origin=$BUILD/origin

test_lintian_finds_no_error_or_warning() {
	try lintian --allow-root --fail-on error,warning "$BUILD/deb/sonde_${NEW}_amd64.changes" \
		"$BUILD/deb/sonde-module-${OLDER}_${NEW}_amd64.deb"
	expect_status 0
}

test_source_is_left_as_it_was() {
	try git -C "$origin" status --porcelain --ignored
	expect_out '!! build/'
	expect "beside the source" "$(find "$BUILD" -maxdepth 1 -name 'sonde*')" ""
}

test_versions_must_agree() {
	git clone -q "$origin" source
	sed -i "1s/$NEW/9.9/" source/debian/changelog
	try make -C source BUILD=build deb
	expect_status 2
	expect_in err 'changelog has 9.9, which is not the SONDE_VERSION'
}

test_signing_never_fails_quietly() {
	local build=("$origin/packaging/module-deb/build" "$BUILD/$OLDER/sonde.ko"
		"$HEADERS/$OLDER/build" debs)

	try "${build[@]}" "$BUILD/key.pem" ''
	expect_status 1
	expect_in err 'both SIGN_KEY and SIGN_CERT'
	try "${build[@]}" missing.pem "$BUILD/certificate.der"
	expect_status 1
	expect_in err 'cannot sign with the key missing.pem'
	[[ ! -e debs ]]
}

run_cases
