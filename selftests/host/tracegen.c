// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a trace.dat of version 6, as an x86-64 kernel would have filled it.
 *
 *	tracegen <SCRIPT >FILE
 *	tracegen EVENTS [CPUS] >FILE	plausible wake-ups and switches
 *
 * "trace-cmd convert -i FILE -o OTHER" makes version 7 of it. A script has:
 *
 *	# a comment
 *	cpus 4			else one more than the highest that is used
 *	clock counter		else local
 *	statistics TEXT		an option of that kind, as "CPU:\x200\x0aread\x20events:\x209"
 *	task 7 two\x20words	the saved name of a pid
 *	buffer NAME		what follows goes to this instance
 *	lost CPU COUNT		a gap before that CPU's next event; -1 is unknown
 *	TIME CPU PID EVENT FIELD=VALUE...
 *
 * TIME is in nanoseconds, and must not go back on a CPU. The events and their
 * fields are in kinds[], and each has flags= and preempt= too. What is left out
 * is 0 or empty, but a priority is 120. In text, \xNN is any byte. An address
 * may be a name from symbols[], and caller= is a list of them, with commas.
 *
 *	1000 0 7 sched_waking comm=cat pid=8 target_cpu=1 flags=0x09
 *	5000 1 0 sched_switch prev_comm=swapper/1 next_comm=cat next_pid=8
 *	6000 1 8 print buf=hello\x0a
 */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PAGE 4096
#define PAGE_ROOM (PAGE - 16 - 8) /* less the header, and a count of losses */
#define MOST_CPUS 512
#define TEXT 0xffffffff81000000
#define BLANKS " \t\n"

struct field {
	const char *type, *name;
	int offset, size; /* of size 0, it is the rest of the event */
};

#define WAKEUP(name, id)                                                      \
	{                                                                     \
		"sched", name, id, 36,                                        \
			"\"comm=%s pid=%d prio=%d target_cpu=%03d\", "        \
			"REC->comm, REC->pid, REC->prio, REC->target_cpu",    \
		{                                                             \
			{ "char", "comm", 8, 16 }, { "pid_t", "pid", 24, 4 }, \
				{ "int", "prio", 28, 4 },                     \
			{                                                     \
				"int", "target_cpu", 32, 4                    \
			}                                                     \
		}                                                             \
	}

/* clang-format off */
static const struct kind {
	const char *system, *name;
	int id, size;
	const char *print;
	struct field fields[8];
} kinds[] = {
	{ "ftrace", "function", 1, 24,
	  "\" %ps <-- %ps\", (void *)REC->ip, (void *)REC->parent_ip",
	  { { "unsigned long", "ip", 8, 8 },
	    { "unsigned long", "parent_ip", 16, 8 } } },
	{ "ftrace", "kernel_stack", 4, 16, "\"\\t=> %ps\\n\", (void *)REC->caller[0]",
	  { { "int", "size", 8, 4 }, { "unsigned long", "caller", 16, 0 } } },
	{ "ftrace", "print", 5, 16, "\"%ps: %s\", (void *)REC->ip, REC->buf",
	  { { "unsigned long", "ip", 8, 8 }, { "char", "buf", 16, 0 } } },
	{ "ftrace", "funcgraph_exit", 10, 40,
	  "\"<-- %ps (%d) (start: %llx  end: %llx) over: %d\", (void *)REC->func, "
	  "REC->depth, REC->calltime, REC->rettime, REC->depth",
	  { { "unsigned long", "func", 8, 8 }, { "int", "depth", 16, 4 },
	    { "unsigned int", "overrun", 20, 4 },
	    { "unsigned long long", "calltime", 24, 8 },
	    { "unsigned long long", "rettime", 32, 8 } } },
	{ "ftrace", "funcgraph_entry", 11, 20,
	  "\"--> %ps (%d)\", (void *)REC->func, REC->depth",
	  { { "unsigned long", "func", 8, 8 }, { "int", "depth", 16, 4 } } },
	{ "sched", "sched_switch", 319, 64,
	  "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> "
	  "next_comm=%s next_pid=%d next_prio=%d\", REC->prev_comm, REC->prev_pid, "
	  "REC->prev_prio, (REC->prev_state & 0xff) ? __print_flags(REC->prev_state & 0xff, "
	  "\"|\", { 0x01, \"S\" }, { 0x02, \"D\" }, { 0x04, \"T\" }, { 0x08, \"t\" }, "
	  "{ 0x10, \"X\" }, { 0x20, \"Z\" }, { 0x40, \"P\" }, { 0x80, \"I\" }) : \"R\", "
	  "REC->prev_state & 0x100 ? \"+\" : \"\", REC->next_comm, REC->next_pid, "
	  "REC->next_prio",
	  { { "char", "prev_comm", 8, 16 }, { "pid_t", "prev_pid", 24, 4 },
	    { "int", "prev_prio", 28, 4 }, { "long", "prev_state", 32, 8 },
	    { "char", "next_comm", 40, 16 }, { "pid_t", "next_pid", 56, 4 },
	    { "int", "next_prio", 60, 4 } } },
	WAKEUP("sched_wakeup_new", 320),
	WAKEUP("sched_wakeup", 321),
	WAKEUP("sched_waking", 322),
	{ "irq", "irq_handler_entry", 152, 16,
	  "\"irq=%d name=%s\", REC->irq, __get_str(name)",
	  { { "int", "irq", 8, 4 }, { "__data_loc char[]", "name", 12, 4 } } },
};
/* clang-format on */

static const char *const symbols[] = {
	"tracing_mark_write", "schedule", "vfs_read", "ksys_read",
	"do_syscall_64",      "kfree",	  "_etext",
};

struct text {
	FILE *file;
	char *data;
	size_t size;
};

struct cpu {
	struct text pages;
	char page[PAGE];
	uint64_t used, time;
	long long lost;
};

static struct instance {
	char *name;
	struct cpu *cpus[MOST_CPUS];
} instances[4], *instance = instances;

static struct text tasks, options;
static char clock_name[32] = "local";
static int cpus = 1;

static FILE *stream(struct text *text)
{
	if (!text->file)
		text->file = open_memstream(&text->data, &text->size);
	if (!text->file)
		err(1, "open_memstream");
	return text->file;
}

static struct cpu *cpu_of(struct instance *owner, long long number)
{
	if (number < 0 || number >= MOST_CPUS)
		errx(1, "there is no CPU %lld", number);
	if (number >= cpus)
		cpus = number + 1;
	if (!owner->cpus[number])
		owner->cpus[number] = calloc(1, sizeof(struct cpu));
	return owner->cpus[number];
}

static void end_page(struct cpu *cpu)
{
	uint64_t commit = cpu->used;

	if (!cpu->used)
		return;
	if (cpu->lost)
		commit |= 1U << 31;
	if (cpu->lost > 0) {
		commit |= 1U << 30;
		memcpy(cpu->page + 16 + cpu->used, &cpu->lost, 8);
	}
	memcpy(cpu->page + 8, &commit, 8);
	fwrite(cpu->page, PAGE, 1, stream(&cpu->pages));
	memset(cpu->page, 0, PAGE);
	cpu->used = 0;
	cpu->lost = 0;
}

static void add_word(struct cpu *cpu, uint32_t word)
{
	memcpy(cpu->page + 16 + cpu->used, &word, 4);
	cpu->used += 4;
}

static void add_event(struct cpu *cpu, uint64_t time, const char *data,
		      size_t size)
{
	uint64_t delta = time - cpu->time;

	if (time < cpu->time)
		errx(1, "time goes back to %llu", (unsigned long long)time);
	size = (size + 3) & ~3UL;
	if (cpu->used + 16 + size > PAGE_ROOM)
		end_page(cpu);
	if (!cpu->used) {
		memcpy(cpu->page, &time, 8);
		delta = 0;
	} else if (delta >> 27) {
		add_word(cpu, 30 | delta << 5);
		add_word(cpu, delta >> 27);
		delta = 0;
	}
	add_word(cpu, (size > 112 ? 0 : size / 4) | delta << 5);
	if (size > 112)
		add_word(cpu, size + 4);
	memcpy(cpu->page + 16 + cpu->used, data, size);
	cpu->used += size;
	cpu->time = time;
}

static char *word(char **rest)
{
	char *next = strtok_r(NULL, BLANKS, rest);

	if (!next)
		errx(1, "a line lacks a word");
	return next;
}

static uint64_t number(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);

	if (end != text && !*end)
		return value;
	for (size_t i = 0; i < COUNT(symbols); i++)
		if (!strcmp(text, symbols[i]))
			return TEXT + 0x100 * i;
	errx(1, "'%s' is no number", text);
}

/* In place. Gives the length. */
static size_t unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		if (from[0] == '\\' && from[1] == 'x' && from[2] && from[3]) {
			*to = strtol((char[]){ from[2], from[3], 0 }, NULL, 16);
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = 0;
	return to - text;
}

static void store(char *to, uint64_t value, size_t size)
{
	memcpy(to, &value, size);
}

/* Gives the event's new size. */
static size_t set_field(const struct field *field, char *value, char *data,
			size_t size)
{
	char *to = data + field->offset;
	size_t length;

	if (!strstr(field->type, "char")) {
		if (field->size)
			store(to, number(value), field->size);
		for (; !field->size && value && size < PAGE / 2; size += 8)
			store(data + size, number(strsep(&value, ",")), 8);
		return size;
	}
	length = unescape(value);
	if (length > (field->size == 16 ? 16 : PAGE / 2))
		errx(1, "%s is too long", field->name);
	if (field->size == 16) {
		memcpy(to, value, length);
		return size;
	}
	store(to, (length + 1) << 16 | size, field->size);
	memcpy(data + size, value, length);
	return size + length + 1;
}

static size_t set(const struct kind *kind, char *value, char *data, size_t size)
{
	const char *name = strsep(&value, "=");
	bool flags = !strcmp(name, "flags");

	if (value && (flags || !strcmp(name, "preempt"))) {
		store(data + (flags ? 2 : 3), number(value), 1);
		return size;
	}
	for (const struct field *field = kind->fields; field->name; field++)
		if (value && !strcmp(name, field->name))
			return set_field(field, value, data, size);
	errx(1, "%s has no field '%s'", kind->name, name);
}

static void read_event(uint64_t time, char **rest)
{
	struct cpu *cpu = cpu_of(instance, number(word(rest)));
	uint64_t pid = number(word(rest));
	const struct kind *kind = kinds;
	const char *name = word(rest);
	char data[2 * PAGE] = {}, *pair;
	size_t size;

	while (strcmp(kind->name, name))
		if (++kind == kinds + COUNT(kinds))
			errx(1, "there is no event '%s'", name);
	store(data, kind->id | pid << 32, 8);
	for (const struct field *field = kind->fields; field->name; field++) {
		if (strstr(field->name, "prio"))
			store(data + field->offset, 120, 4);
		if (!strcmp(field->name, "ip"))
			store(data + field->offset, TEXT, 8);
	}
	size = kind->size;
	while ((pair = strtok_r(NULL, BLANKS, rest)))
		size = set(kind, pair, data, size);
	add_event(cpu, time, data, size);
}

static void put(FILE *out, uint64_t value, size_t size)
{
	fwrite(&value, size, 1, out);
}

static void put_name(FILE *out, const char *name)
{
	fwrite(name, strlen(name) + 1, 1, out);
}

static void read_line(char *line)
{
	char *rest, *first = strtok_r(line, BLANKS, &rest);

	if (!first || *first == '#')
		return;
	if (!strcmp(first, "cpus")) {
		cpu_of(instance, number(word(&rest)) - 1);
	} else if (!strcmp(first, "clock")) {
		snprintf(clock_name, sizeof(clock_name), "%s", word(&rest));
	} else if (!strcmp(first, "statistics")) {
		char *text = word(&rest);

		unescape(text);
		put(stream(&options), 2, 2);
		put(options.file, strlen(text) + 1, 4);
		put_name(options.file, text);
	} else if (!strcmp(first, "task")) {
		char *pid = word(&rest), *name = word(&rest);

		unescape(name);
		fprintf(stream(&tasks), "%s %s\n", pid, name);
	} else if (!strcmp(first, "buffer")) {
		if (++instance == instances + COUNT(instances))
			errx(1, "too many buffers");
		instance->name = strdup(word(&rest));
		unescape(instance->name);
	} else if (!strcmp(first, "lost")) {
		struct cpu *cpu = cpu_of(instance, number(word(&rest)));

		end_page(cpu);
		cpu->lost = number(word(&rest));
	} else {
		read_event(number(first), &rest);
	}
}

static const char *name_of(int pid)
{
	static const char *const names[] = { "nginx", "postgres", "kworker/u8",
					     "java",  "sshd",	  "redis" };

	return pid ? names[pid % COUNT(names)] : "swapper";
}

/* Each CPU has eight tasks of its own. One is woken, and a little later runs. */
static void invent(long events, int count)
{
	static int running[MOST_CPUS], woken[MOST_CPUS];
	uint64_t time = 100000000000;
	unsigned short seed[3] = { 1 };
	char line[256];

	cpu_of(instance, count - 1);
	for (int pid = 1000; pid < 1000 + 8 * count; pid++)
		fprintf(stream(&tasks), "%d %s\n", pid, name_of(pid));
	while (events--) {
		int cpu = nrand48(seed) % count, now = running[cpu];
		int next = woken[cpu], chance = nrand48(seed) % 1000;
		int other = 1000 + 8 * cpu + chance % 8;
		int at;

		time += 200 + nrand48(seed) % (chance ? 20000 : 2000000);
		at = sprintf(line, "%llu %d %d ", (unsigned long long)time, cpu,
			     now);
		if (!next && other != now) {
			sprintf(line + at,
				"sched_wakeup comm=%s pid=%d target_cpu=%d flags=9 preempt=2",
				name_of(other), other, cpu);
			woken[cpu] = other;
		} else {
			sprintf(line + at,
				"sched_switch prev_comm=%s prev_pid=%d prev_state=%d next_comm=%s next_pid=%d flags=1 preempt=2",
				name_of(now), now, !!now, name_of(next), next);
			running[cpu] = next;
			woken[cpu] = 0;
		}
		read_line(line);
	}
}

/* After its size, which takes @width bytes. */
static void put_text(FILE *out, struct text *text, size_t width)
{
	fclose(stream(text));
	put(out, text->size, width);
	fwrite(text->data, text->size, 1, out);
	free(text->data);
	*text = (struct text){};
}

static void put_format(FILE *out, const struct kind *kind)
{
	struct text text = {};

	fprintf(stream(&text),
		"name: %s\nID: %d\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		kind->name, kind->id);
	for (const struct field *field = kind->fields; field->name; field++)
		fprintf(text.file,
			"\tfield:%s %s%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n",
			field->type, field->name,
			field->size == 16 ? "[16]" :
			field->size	  ? "" :
					    "[]",
			field->offset, field->size, *field->type != 'u');
	fprintf(text.file, "\nprint fmt: %s\n", kind->print);
	put_text(out, &text, 8);
}

static void put_system(FILE *out, const char *system)
{
	int count = 0;

	for (size_t i = 0; i < COUNT(kinds); i++)
		count += !strcmp(kinds[i].system, system);
	put(out, count, 4);
	for (size_t i = 0; i < COUNT(kinds); i++)
		if (!strcmp(kinds[i].system, system))
			put_format(out, &kinds[i]);
}

static void put_tables(FILE *out)
{
	struct text text = {};

	put_name(out, "\027\010Dtracing6");
	put(out, 8 << 8, 2);
	put(out, PAGE, 4);
	put_name(out, "header_page");
	fputs("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
	      "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
	      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
	      "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n",
	      stream(&text));
	put_text(out, &text, 8);
	put_name(out, "header_event");
	put(out, 0, 8);
	put_system(out, "ftrace");
	put(out, 2, 4);
	put_name(out, "sched");
	put_system(out, "sched");
	put_name(out, "irq");
	put_system(out, "irq");
	for (size_t i = 0; i < COUNT(symbols); i++)
		fprintf(stream(&text), "%lx T %s\n", TEXT + 0x100 * i,
			symbols[i]);
	put_text(out, &text, 4);
	put(out, 0, 4);
	put_text(out, &tasks, 8);
	put(out, cpus, 4);
}

/* Where each CPU's pages are, and then the pages. */
static void put_buffer(FILE *out, struct instance *owner)
{
	struct text text = {};
	long first, at;

	fprintf(stream(&text), "[%s]", clock_name);
	put_name(out, "flyrecord");
	first = (ftell(out) + 16L * cpus + 8 + ftell(text.file) + PAGE) & -PAGE;
	at = first;
	for (int i = 0; i < cpus; i++) {
		struct cpu *cpu = cpu_of(owner, i);

		end_page(cpu);
		fclose(stream(&cpu->pages));
		put(out, at, 8);
		put(out, cpu->pages.size, 8);
		at += cpu->pages.size;
	}
	put_text(out, &text, 8);
	while (ftell(out) < first)
		fputc(0, out);
	for (int i = 0; i < cpus; i++)
		fwrite(owner->cpus[i]->pages.data, owner->cpus[i]->pages.size,
		       1, out);
}

static void put_file(void)
{
	long slots[COUNT(instances)] = {};
	struct text file = {};
	FILE *out = stream(&file);

	put_tables(out);
	put_name(out, "options  ");
	put_text(out, &options, 0);
	put(out, 4, 2); /* the clock */
	put(out, strlen(clock_name) + sizeof("[]\n"), 4);
	fprintf(out, "[%s]\n%c", clock_name, 0);
	for (int i = 1; instances + i <= instance; i++) {
		put(out, 3, 2);
		put(out, 8 + strlen(instances[i].name) + 1, 4);
		slots[i] = ftell(out);
		put(out, 0, 8);
		put_name(out, instances[i].name);
	}
	put(out, 0, 2);
	for (int i = 0; instances + i <= instance; i++) {
		fflush(out);
		if (i)
			store(file.data + slots[i], file.size, 8);
		put_buffer(out, &instances[i]);
	}
	fclose(out);
	if (!fwrite(file.data, file.size, 1, stdout) || fflush(stdout))
		err(1, "cannot write");
	free(file.data);
}

int main(int argc, char **argv)
{
	char line[4 * PAGE];

	if (argc > 1)
		invent(number(argv[1]), argc > 2 ? number(argv[2]) : 4);
	while (argc == 1 && fgets(line, sizeof(line), stdin))
		read_line(line);
	put_file();
	return 0;
}
