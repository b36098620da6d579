# SPDX-License-Identifier: GPL-2.0

FUZZERS += verifier

$(FUZZ)/verifier: $(FUZZ)/tool/selftests/long/fuzz/verifier.o $(FUZZ)/module.a
$(FUZZ)/verifier: private TOOL_LIBS :=

# Only the module's own code guides the search, and counts as effort.
$(FUZZ)/module/selftests/support/%.o: FUZZ_FLAGS := $(SANITIZE) -DSHIM_FUZZING
$(FUZZ)/module/module/%.o: FUZZ_FLAGS += -fsanitize-coverage=trace-loads
