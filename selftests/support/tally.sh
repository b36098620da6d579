# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Counts the cases in the output of kselftest's runner. Source it.
#
# The runner's own results are for whole programs, and pass a program that
# skipped or ran nothing. Here both are failures.

passed=0 failed=0 failures=()

tally_failure() {
	failures+=("$1")
	failed=$((failed + 1))
	printf '%s' "$context"
	echo "FAILED $1"
}

tally_case() {
	if [[ $1 == ok* && $1 != *'# SKIP'* ]]; then
		good=$((good + 1))
		passed=$((passed + 1))
	else
		bad=$((bad + 1))
		tally_failure "$label ${1#*ok * }"
	fi
	context=
}

tally_program() {
	local name=${1#*selftests: }

	if [[ $1 == *'# TIMEOUT'* || $1 == *'# SKIP'* ]] ||
		{ [[ $1 == not* ]] && ((bad == 0)); }; then
		tally_failure "$label $name"
	elif ((good + bad == 0)) && [[ -z ${CASE-} ]]; then
		tally_failure "$label $name # ran no case"
	fi
	printf '%-6s %-44s %3d of %-3d %3d s\n' "$label" "${name%% #*}" \
		"$good" $((good + bad)) $((SECONDS - since))
	context='' good=0 bad=0 since=$SECONDS
}

# tally LABEL: prints a line for each program, and the output of what failed.
tally() {
	local label=$1 line context='' good=0 bad=0 since=$SECONDS

	while IFS= read -r line; do
		case $line in
		'# ok '* | '# not ok '*) tally_case "${line#\# }" ;;
		'ok '* | 'not ok '*) tally_program "$line" ;;
		'# restarted')
			echo "$label: the emulator crashed a guest, so a program starts again"
			passed=$((passed - good)) context='' good=0 bad=0
			;;
		'# seconds='*) since=$((SECONDS - ${line#*=})) ;;
		*) context+="    $line"$'\n' ;;
		esac
	done
}
