/* SPDX-License-Identifier: GPL-2.0 */
/* args: 12 'two words' 0x10 BEGIN -- -3 */
#pragma ident "any text"
#pragma D option quiet
#pragma D option defaultargs
#pragma D depends_on provider dtrace
#pragma of_some_other_compiler

dtrace:::$4
/$1 == 12/
{
	printf("numbers %d %d %d\n", $1 + 1, $3, $5);
	printf("strings %s|%s|%s\n", $$1, $$2, $$3);
	printf("the script %s\n", $$0);
	printf("defaultargs %d [%s]\n", $6, $$7);
	printf("credentials %d %d %d %d\n", $uid, $euid, $gid, $egid);
	printf("process %d %d\n", $pid == pid, $ppid == ppid);
	printf("group and session %d %d\n",
	    $pgid == curthread->signal->pids[PIDTYPE_PGID]->numbers[0].nr,
	    $sid == curthread->signal->pids[PIDTYPE_SID]->numbers[0].nr);
	printf("not within a string $1\n");
	exit(0);
}
