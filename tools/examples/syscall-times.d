/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints the time that a process spends in each system call, the largest first.
 *
 *   sonde dtrace -s syscall-times.d -p 1234
 *
 * Shows aggregations: several with one key, sorted, scaled, and printed as the
 * columns of one table.
 */
#pragma D option quiet
#pragma D option aggsortrev

syscall:::entry
/pid == $target/
{
	self->start = timestamp;
}

syscall:::return
/self->start/
{
	this->elapsed = timestamp - self->start;
	self->start = 0;
	@total[probefunc] = sum(this->elapsed);
	@longest[probefunc] = max(this->elapsed);
	@calls[probefunc] = count();
}

END
{
	normalize(@total, 1000);
	normalize(@longest, 1000);
	printf("%-24s %12s %12s %10s\n", "SYSCALL", "TOTAL(us)", "LONGEST(us)", "CALLS");
	/* The rows are sorted by the first aggregation. */
	printa("%-24s %@12d %@12d %@10d\n", @total, @longest, @calls);
}
