# SPDX-License-Identifier: GPL-2.0
# Host unit tests, under ASan and UBSan. tool_*.c are linked with the tool's
# code, and module_*.c with the part of the module that compiles behind
# support/shim/.

UNIT := $(BUILD)/unit
UNIT_SRCS := $(wildcard selftests/host/unit/*/tool_*.c selftests/host/unit/*/module_*.c)
UNIT_PROGS := $(patsubst %.c,$(UNIT)/%,$(notdir $(UNIT_SRCS)))
UNIT_TOOL_SRCS := $(filter-out tools/cli/main.c,$(TOOL_SRCS))
UNIT_MODULE_SRCS := $(filter-out module/program/native.c, \
	$(wildcard module/store/*.c module/program/*.c selftests/support/shim/*.c \
		selftests/support/stepper/*.c)) \
	$(patsubst %,module/runtime/%.c,cost/budget handler run) \
	$(patsubst %,module/runtime/helpers/%.c,arithmetic control format output read \
		read_remote scratch stack_value strings trace_line)

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all
HARNESS_FLAGS := -isystem $(KSELFTEST)
# Kernel code is written to kbuild's rules, which are not those of -Wextra.
SHIM_FLAGS := $(BASE_FLAGS) -Imodule -Imodule/arch/$(TOOL_ARCH) \
	-Iselftests/support/shim -pthread \
	-fno-strict-aliasing -Wno-unused-parameter -Wno-sign-compare \
	-Wno-missing-field-initializers

$(UNIT)/tool/%.o: %.c | $(KSELFTEST)
	$(call say,CC)
	$(Q)$(CC) $(TOOL_FLAGS) $(HARNESS_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(UNIT)/module/%.o: %.c | $(KSELFTEST)
	$(call say,CC)
	$(Q)$(CC) $(SHIM_FLAGS) $(HARNESS_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# Counts the module's basic blocks, in shim_effort.
$(UNIT)/module/module/%.o: SHIM_FLAGS += -fsanitize-coverage=trace-pc

$(UNIT)/tool.a: $(UNIT_TOOL_SRCS:%.c=$(UNIT)/tool/%.o)
$(UNIT)/module.a: $(UNIT_MODULE_SRCS:%.c=$(UNIT)/module/%.o)
$(UNIT)/trace.a: $(patsubst %.c,$(UNIT)/tool/%.o,$(filter-out %/main.c,$(TRACE_SRCS)))
$(UNIT)/tool.a $(UNIT)/module.a $(UNIT)/trace.a:
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(UNIT)/tool_%: $(UNIT)/tool/selftests/host/unit/compiler/tool_%.o $(UNIT)/tool.a
	$(call say,LD)
	$(Q)$(CC) $(SANITIZE) -o $@ $^ $(TOOL_LIBS)

$(UNIT)/tool_%: $(UNIT)/tool/selftests/host/unit/tool/tool_%.o $(UNIT)/tool.a
	$(call say,LD)
	$(Q)$(CC) $(SANITIZE) -o $@ $^ $(TOOL_LIBS)

$(UNIT)/tool_trace_%: $(UNIT)/tool/selftests/host/unit/tool/tool_trace_%.o $(UNIT)/trace.a $(UNIT)/tool.a
	$(call say,LD)
	$(Q)$(CC) $(SANITIZE) -o $@ $^ $(TRACE_LIBS) $(TOOL_LIBS)

$(UNIT)/module_%: $(UNIT)/module/selftests/host/unit/module/module_%.o $(UNIT)/module.a
	$(call say,LD)
	$(Q)$(CC) $(SANITIZE) -pthread -o $@ $^

$(UNIT)/tool_expressions $(UNIT)/tool_regex: $(UNIT)/module.a

$(UNIT)/tool_aggregations: private TOOL_LIBS += -Wl,--wrap=ioctl

-include $(shell find $(UNIT) -name '*.d' 2>/dev/null)
