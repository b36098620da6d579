/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

BEGIN { v = 2; }
BEGIN { @count = count(); @sum = sum(v); @avg = avg(v); @min = min(v); @max = max(v); @dev = stddev(v); v = -9; }
BEGIN { @count = count(); @sum = sum(v); @avg = avg(v); @min = min(v); @max = max(v); @dev = stddev(v); }

BEGIN
{
	printa("count %@d\n", @count);
	printa("sum %@d, avg %@d, min %@d, max %@d, stddev %@d\n", @sum, @avg, @min, @max, @dev);
	@low = max(-5); @high = min(5); @zero["k"] = sum(0);
	printa("one sample %@d %@d\n", @low, @high);
	printa("a sum of zero keeps its key %s %@d\n", @zero);
	@big = stddev(5000000000); @big = stddev(5000000200);
	printa("squares past 64 bits %@d\n", @big);
	@a["x", 1] = sum(30); @a["y", 2] = sum(10); @a["w", 3] = sum(10); @a["z", -4] = sum(-1);
	printa("by value, then key: %s %d %@d\n", @a);
	@b["x", 1] = count(); @b["v", 5] = count();
	printa("joined: %-2s%3d [%@4d] [%-@4d]\n", @a, @b);
	printa("the value first and twice, a key left out: %@d %@#x %s\n", @b);
	printf("without a format");
	printa(@b);
	printf("at the end, those not yet printed, in the program's order\n");
	@second = sum(2); @ = sum(1); @third[5L] = count();
	exit(0);
}
