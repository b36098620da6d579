# SPDX-License-Identifier: GPL-2.0
# Which file of the library defines each name.

LIBRARY_INDEX := $(BUILD)/gen/library_entries.h

$(LIBRARY_INDEX): scripts/index-library tools/library \
		$(wildcard tools/library/* tools/library/$(TOOL_ARCH)/*)
	$(call say,GEN)
	$(Q)scripts/index-library tools/library $(TOOL_ARCH) >$@

$(filter %/stap/library.o,$(TOOL_OBJS)): $(LIBRARY_INDEX)
$(BUILD)/unit/tool/tools/lang/stap/library.o: $(LIBRARY_INDEX)

# A failure leaves the page as it was.
.PHONY: reference
reference:
	$(Q)page=$$(scripts/make-reference tools/library \
		tools/compiler/front/intrinsics.c tools/lang/stap/lower/builtins.c) && \
		printf '%s\n' "$$page" >docs/reference.md
