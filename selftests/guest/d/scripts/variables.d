/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

int declared;
string text;
self int depth;
self string name;
this long scratch;
long table[string, int];
self int seen[string];

BEGIN
{
	printf("start empty %d [%s] %d [%s] %d\n", declared, text, self->depth, self->name, table["a", 1]);
	x = 1; self->x = 2; this->x = 3;
	printf("three scopes %d %d %d\n", x, self->x, this->x);
	s = "global"; self->s = "thread"; this->s = "clause";
	copy = s; s = "changed";
	printf("strings are copied %s %s\n", s, copy);
	wide = 1L << 40; narrow = (char)1;
	printf("the first value gives the type %d %d %d\n", sizeof (x), sizeof (wide), sizeof (narrow));
	fresh++; self->fresh += 4; this->scratch = 9;
	printf("an update declares %d %d\n", fresh, self->fresh);
	table["a", 1] = 10; table["a", 2] = 20; table["b", 1]++; table["a", 1] *= 3;
	printf("tuples %d %d %d %d\n", table["a", 1], table["a", 2], table["b", 1], table["b", 2]);
	table["a", 2] = 0;
	names[1] = "one"; names[-1] = "minus"; names[2] = "two"; names[2] = NULL;
	printf("zero frees %d [%s], others stay %s %s\n", table["a", 2], names[2], names[1], names[-1]);
	joined["ab", "c"] = 1; joined["a", "bc"] = 2;
	printf("keys are apart %d %d\n", joined["ab", "c"], joined["a", "bc"]);
	i = 0; order[0] = 5; order[i++] += 2;
	printf("a key is worked out once %d %d %d\n", i, order[0], order[order[0] - 7]);
	self->seen["k"] = 6; tasks[curthread] = 8;
	printf("a thread's array %d %d, a pointer as key %d\n", self->seen["k"], self->seen["j"], tasks[curthread]);
}

BEGIN
{
	printf("the next clause %d %d %d %s %s %d\n", x, self->x, this->x, self->s, this->s, this->scratch);
	printf("probe %s:%s:%s:%s %d\n", probeprov, probemod, probefunc, probename, id);
	printf("process %d %d %d %d %s %s\n", pid == $pid, ppid == $ppid, uid, gid, execname, zonename);
	printf("thread %d %d %d\n", tid == curthread->pid, pid == curthread->tgid, cpu);
	printf("clocks %d %d %d\n", timestamp > 0, timestamp == timestamp, walltimestamp > 1500000000000000000);
	printf("progenyof %d %d %d\n", progenyof(pid), progenyof(ppid), progenyof(2));
	printf("rand %d\n", rand() >= 0 && (rand() != rand() || rand() != rand()));
	exit(0);
}

END
{
	printf("END sees globals %d %s\n", x, names[1]);
}
