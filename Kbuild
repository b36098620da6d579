# SPDX-License-Identifier: GPL-2.0

obj-m := sonde.o

sonde-y := $(addprefix module/, \
	$(addprefix arch/x86/, frame.o orc.o peek.o text.o unwind.o user.o) \
	$(addprefix store/, array.o cfi.o fast.o index.o lock.o ring.o stat.o \
		view.o walk.o) \
	$(addprefix runtime/, budget.o call.o ceiling.o cpu.o files.o format.o \
		frames.o line.o mappings.o member.o memory.o meter.o output.o \
		pace.o quota.o read.o recording.o run.o scratch.o stack.o \
		strings.o tables.o task.o ustack.o) \
	$(addprefix program/, decode.o emit.o layout.o native.o ops.o \
		translate.o verify.o) \
	$(addprefix probe/, boost.o family.o function.o hazard.o hit.o \
		hooktime.o inspect.o kprobe.o livepatch.o marks.o mmwatch.o \
		online.o perf.o pin.o probe.o process.o return.o sampler.o \
		set.o silence.o syscall.o text_copies.o timer.o tracepoint.o \
		trespass.o user.o watch.o worker.o) \
	access.o audit.o load.o lockdown.o permit.o query.o registry.o \
	session.o device.o main.o)

ccflags-y := -I$(src) -I$(src)/module -I$(obj)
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
