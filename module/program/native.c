// SPDX-License-Identifier: GPL-2.0
/* Hands eBPF to the kernel, which compiles it or else interprets it. */
#include <linux/filter.h>
#include <linux/sched/signal.h>

#include "program/program.h"

/* Generous for x86-64, unless constants are being blinded. */
#define NATIVE_BYTES_PER_INSN 8

static u64 prog_bytes(u32 len)
{
	return PAGE_ALIGN(bpf_prog_size(len)) +
	       roundup_pow_of_two(sizeof(struct bpf_prog_aux)) +
	       num_possible_cpus() *
		       (sizeof(struct bpf_prog_stats) + sizeof(long)) +
	       (u64)len * NATIVE_BYTES_PER_INSN;
}

int sonde_native_cost(struct sonde_program *program, struct sonde_array *arrays,
		      u64 *bytes)
{
	struct sonde_translator *t = sonde_translator_create(program);
	struct sonde_targets targets = { .arrays = arrays };
	int len = t ? 0 : -ENOMEM;
	u32 i;

	*bytes = 0;
	for (i = 0; len >= 0 && i < sonde_entries(program, FUNCTIONS); i++) {
		len = sonde_translate(t, i, &targets, NULL);
		*bytes += prog_bytes(max(len, 0));
		cond_resched();
	}
	sonde_translator_destroy(t);
	return min(len, 0);
}

static int compile(struct sonde_translator *t, u32 function,
		   const struct sonde_targets *targets, struct sonde_code *code)
{
	int len = sonde_translate(t, function, targets, NULL), err = 0;
	struct bpf_prog *prog;

	if (len < 0)
		return len;
	prog = bpf_prog_alloc(bpf_prog_size(len), __GFP_NOWARN);
	if (!prog)
		return -ENOMEM;
	sonde_translate(t, function, targets, prog->insnsi);
	prog->len = len;
	/* Type 0 is classic BPF, for which the JIT writes another prologue. */
	prog->type = BPF_PROG_TYPE_KPROBE;
	prog->aux->stack_depth = 0;
	/* Blinding constants replaces the program. */
	code->prog = bpf_prog_select_runtime(prog, &err);
	code->enter = code->prog->bpf_func;
	code->insns = code->prog->insnsi;
	return err;
}

int sonde_native_create(struct sonde_program *program,
			const struct sonde_targets *targets,
			struct sonde_code *code, bool *jited)
{
	struct sonde_translator *t = sonde_translator_create(program);
	int err = t ? 0 : -ENOMEM;
	u32 i;

	*jited = true;
	for (i = 0; !err && i < sonde_entries(program, FUNCTIONS); i++) {
		code[i].frame_bytes = program->info[i].frame_bytes;
		err = compile(t, i, targets, &code[i]);
		code[i].entry_work = program->info[i].entry_work;
		if (err && err != -ENOMEM)
			err = sonde_refuse(
				program->reason, -EOPNOTSUPP,
				SONDE_TABLE_FUNCTIONS, i,
				"the kernel's BPF compiler rejected it (error %d)",
				err);
		*jited &= !err && code[i].prog->jited;
		if (!err && fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	sonde_translator_destroy(t);
	return err;
}

/* Detaching the probes has waited for every CPU to leave the code. */
void sonde_native_destroy(struct sonde_code *code, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++)
		if (code[i].prog)
			bpf_prog_free(code[i].prog);
}
