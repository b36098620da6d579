# SPDX-License-Identifier: GPL-2.0

obj-m := sonde.o

# Defines sonde-arch. module/arch/arch.h says what such a folder must have.
include $(src)/module/arch/$(SRCARCH)/objects.mk

sonde-y := $(addprefix module/, \
	$(addprefix arch/$(SRCARCH)/, $(sonde-arch)) \
	$(addprefix store/, array.o cfi.o fast_path.o index.o lock.o ring.o \
		stat.o view.o walk.o) \
	$(addprefix runtime/, cpu_block.o family.o handler.o memory.o quota.o \
		recording.o run.o unpriv.o) \
	$(addprefix runtime/cost/, budget.o calibrate.o ceiling.o meter.o \
		sample.o) \
	$(addprefix runtime/helpers/, arithmetic.o control.o format.o \
		kernel_stack.o output.o read.o read_remote.o scratch.o stack_value.o \
		strings.o task.o trace_line.o user_stack.o) \
	$(addprefix runtime/mappings/, files.o mappings.o unwind_tables.o) \
	$(addprefix program/, decode.o emit.o layout.o native.o ops.o reason.o \
		translate.o verify.o) \
	$(addprefix probe/, attach.o cpus.o hit.o hook.o hook_timing.o \
		inspect.o set.o worker.o) \
	$(addprefix probe/checks/, denylist.o unpriv_uprobe.o usdt_note.o) \
	$(addprefix probe/kernel/, boost.o disabled_hooks.o ftrace_enabled.o \
		kprobe_util.o livepatch.o) \
	$(addprefix probe/kinds/, function.o kprobe.o kretprobe.o perf.o \
		process.o profile.o syscall.o timer.o tracepoint.o uprobe.o) \
	$(addprefix probe/track/, family.o mappings.o text_copies.o) \
	$(addprefix session/, access.o allowlist.o audit.o device.o load.o \
		lockdown.o params.o query.o registry.o session.o) \
	main.o)

ccflags-y := -I$(src) -I$(src)/module -I$(src)/module/arch/$(SRCARCH) -I$(obj)
ccflags-y += $(if $(filter 1,$(SONDE_WERROR)),-Werror)

# Nothing here may be traced: every handler would run into itself.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $(src)/module/compat/detect $< $@ \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(KBUILD_CFLAGS) $(KBUILD_CFLAGS_MODULE)

$(obj)/sonde_features.h: $(src)/module/compat/features.c FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(sonde-y)): $(obj)/sonde_features.h

targets += sonde_features.h
