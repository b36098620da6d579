/* SPDX-License-Identifier: GPL-2.0 */
/* args: -qw */

BEGIN
{
	printf("before\n");
	system("echo system %d %s", 6 * 7, "words");
	printf("after\n");
	system("exit 1");
	exit(0);
}

END
{
	system("echo in END");
}
