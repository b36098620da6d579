/* SPDX-License-Identifier: GPL-2.0 */
/* args: -q */

/* The names of shared functions are free for variables. */
int target;

BEGIN
{
	target = 3;
	printf("%s %d\n", str_replace("a-b-c", "-", "+"), isinstr("needle", "ee"));
	printf("%s %s\n", ctime(86400 * 365), usecs_to_string(66851000));
	printf("%s %d %d\n", ip_ntop(0x0100007f), MKDEV(8, 1), target);
	printf("%d %d\n", task_execname(curthread) == execname, pid2task(tid) == (long)curthread);
	printf("%s\n", kernel_string(0, "caught in the library"));
	printf("%s %s\n", errno_str(-2), text_str("a\tb"));
}

/* A fault inside a shared function abandons the clause, like any other. */
BEGIN
{
	printf("not shown\n");
	printf("%d\n", stringat("abc", 3));
}

ERROR
{
	printf("fault in action %d at line %d\n", arg2, arg3);
}

BEGIN
{
	exit(0);
}
