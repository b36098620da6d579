/* SPDX-License-Identifier: GPL-2.0 */
/* Each program that starts, with its arguments. 'sonde run execsnoop --help' says more. */

#pragma D option quiet
#pragma D option strsize=4096

BEGIN { printf("PID     PPID    COMM             ARGS\n"); }

proc:::exec-success
/targeted_family()/
{
	this->command = mark_if_cut(curpsinfo->pr_psargs);
	printf("%-7d %-7d %-16S %S\n", pid, ppid, execname, this->command);
}
