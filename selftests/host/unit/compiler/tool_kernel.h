/* SPDX-License-Identifier: GPL-2.0 */
/* The files that describe a small kernel, which is made up here. */
#ifndef SONDE_UNIT_TOOL_KERNEL_H
#define SONDE_UNIT_TOOL_KERNEL_H

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "object/btf.h"

static const char symbols[] = "0000000000000000 A fixed_percpu_data\n"
			      "ffffffff81000000 T _stext\n"
			      "ffffffff81000000 T start\n"
			      "ffffffff810000f0 T __pfx_work\n"
			      "ffffffff81000100 T work\n"
			      "ffffffff81000100 T work_alias\n"
			      "ffffffff81000200 t work.part.0\n"
			      "ffffffff81000300 t work.cold\n"
			      "ffffffff81000400 t worker.isra.0\n"
			      "ffffffff81000500 t worry.part.0\n"
			      "ffffffff81000600 t show\n"
			      "ffffffff81000700 t show\n"
			      "ffffffff81000800 T _etext\n"
			      "ffffffff83000000 T work_init\n"
			      "ffffffffc0001080 t disk_write\t[my_disk]\n"
			      "ffffffffc0003000 d disk_table\t[my_disk]\n"
			      "ffffffffc0001000 t disk_read\t[my_disk]\n"
			      "ffffffffc0100000 t disk_spy\t[sonde]\n";

static const char pread_format[] =
	"\tfield:int __syscall_nr;\toffset:8;\n\n"
	"\tfield:unsigned int fd;\toffset:16;\n\tfield:char * buf;\toffset:24;\n"
	"\tfield:size_t count;\toffset:32;\n\tfield:loff_t pos;\toffset:40;\n";

static void put_file(const char *root, const char *name, const void *data,
		     size_t size)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", root, name);
	for (char *slash = path + strlen(root);
	     (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		abort();
}

/*
 * struct pair { long a; int b; };
 * struct job { long id; struct { BIT-FIELDS; }; struct job *next; int v[4]; };
 * int work(struct job *job, struct pair pair, struct job copy, int last);
 * int __traceiter_tick(void *data, struct job *job);
 */
static void put_types(const char *root)
{
	enum {
		INT = 1,
		LONG,
		PAIR,
		BITS,
		ARRAY,
		JOB,
		POINTER
	};
	struct btf *btf = btf__new_empty();
	const void *data;
	uint32_t size;
	int proto;

	btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	btf__add_int(btf, "long", 8, BTF_INT_SIGNED);
	btf__add_struct(btf, "pair", 16);
	btf__add_field(btf, "a", LONG, 0, 0);
	btf__add_field(btf, "b", INT, 64, 0);
	btf__add_struct(btf, NULL, 4);
	btf__add_field(btf, "modes", INT, 1, 1);
	btf__add_field(btf, "__mode", INT, 2, 1);
	btf__add_field(btf, "state", INT, 9, 3);
	btf__add_array(btf, INT, INT, 4);
	btf__add_struct(btf, "job", 40);
	btf__add_field(btf, "id", LONG, 0, 0);
	btf__add_field(btf, NULL, BITS, 64, 0);
	btf__add_field(btf, "next", POINTER, 128, 0);
	btf__add_field(btf, "v", ARRAY, 192, 0);
	btf__add_ptr(btf, JOB);
	proto = btf__add_func_proto(btf, INT);
	btf__add_func_param(btf, "job", POINTER);
	btf__add_func_param(btf, "pair", PAIR);
	btf__add_func_param(btf, "copy", JOB);
	btf__add_func_param(btf, "last", INT);
	btf__add_func(btf, "work", BTF_FUNC_STATIC, proto);
	btf__add_func(btf, "worker", BTF_FUNC_STATIC, proto);
	btf__add_func(btf, "show", BTF_FUNC_STATIC, proto);
	proto = btf__add_func_proto(btf, INT);
	btf__add_func_param(btf, "data", POINTER);
	btf__add_func_param(btf, "job", POINTER);
	btf__add_func(btf, "__traceiter_tick", BTF_FUNC_STATIC, proto);
	data = btf__raw_data(btf, &size);
	put_file(root, "sys/kernel/btf/vmlinux", data, size);
	btf__free(btf);
}

static void make_up_kernel(const char *root)
{
	put_file(root, "proc/kallsyms", symbols, strlen(symbols));
	put_file(root, "sys/kernel/tracing/available_events", "time:tick\n",
		 10);
	put_file(root,
		 "sys/kernel/tracing/events/syscalls/sys_enter_pread64/format",
		 pread_format, strlen(pread_format));
	put_types(root);
}

#endif
