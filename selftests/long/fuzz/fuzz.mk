# SPDX-License-Identifier: GPL-2.0
# Fuzzers. Every other *.mk in this folder describes some:
#
#   FUZZERS += NAME	the libFuzzer program $(FUZZ)/NAME, which is linked from
#			its prerequisites; selftests/long/fuzz/run says what else of
#			that name it is given
#   FUZZ_GOALS += NAME	the goal fuzz-NAME, for one that runs in another way
#   FUZZ_MODULE_SRCS	sources here that are compiled as the module's are

FUZZ := $(BUILD)/fuzz
DURATION ?= 600
FUZZ_CC := clang
# gcc defines this macro by itself.
FUZZ_FLAGS := $(SANITIZE) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__

include $(filter-out %/fuzz.mk,$(wildcard selftests/long/fuzz/*.mk))

.PHONY: fuzz fuzz-programs fuzz-objects

$(FUZZ)/tool/%.o: %.c | $(SYSCALL_TABLES) $(LIBRARY_INDEX)
	$(call say,CLANG)
	$(Q)$(FUZZ_CC) $(TOOL_FLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

$(FUZZ)/module/%.o: %.c
	$(call say,CLANG)
	$(Q)$(FUZZ_CC) $(SHIM_FLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

$(FUZZ)/tool.a: $(patsubst %.c,$(FUZZ)/tool/%.o,$(filter-out tools/cli/%,$(TOOL_SRCS)))
$(FUZZ)/module.a: $(UNIT_MODULE_SRCS:%.c=$(FUZZ)/module/%.o)
$(FUZZ)/tool.a $(FUZZ)/module.a:
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(FUZZERS:%=$(FUZZ)/%):
	$(call say,LD)
	$(Q)$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -pthread -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(TOOL_LIBS) $(LDLIBS)

chosen_fuzzers = $(filter $(or $(T),%),$(FUZZERS))
chosen_fuzz_goals = $(filter $(or $(T),%),$(FUZZ_GOALS))

fuzz-programs: $(chosen_fuzzers:%=$(FUZZ)/%)

# For the compiler's warnings.
fuzz-objects: $(FUZZ_MODULE_SRCS:%.c=$(FUZZ)/module/%.o) $(patsubst %.c,$(FUZZ)/tool/%.o, \
	$(filter-out $(FUZZ_MODULE_SRCS),$(wildcard selftests/long/fuzz/*.c)))

fuzz:
	$(if $(chosen_fuzzers)$(chosen_fuzz_goals),,$(error no fuzzer is named \
		'$(T)'; choose from: $(FUZZERS) $(FUZZ_GOALS)))
	$(Q)scripts/install-packages build fuzz
	+$(Q)$(SUBMAKE) -s fuzz-programs
	$(Q)selftests/long/fuzz/run $(DURATION) $(chosen_fuzzers:%=$(FUZZ)/%)
	+$(Q)$(foreach goal,$(chosen_fuzz_goals),$(MAKE) fuzz-$(goal) &&) true

-include $(shell find $(FUZZ)/tool $(FUZZ)/module -name '*.d' 2>/dev/null)
