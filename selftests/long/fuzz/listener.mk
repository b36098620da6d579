# SPDX-License-Identifier: GPL-2.0

FUZZERS += listener

$(FUZZ)/listener: $(patsubst %,$(FUZZ)/tool/%.o,selftests/long/fuzz/listener \
	tools/trace/net/wire tools/trace/dat/parse tools/base/arena tools/base/vec) \
	$(FUZZ)/listener.seeds
$(FUZZ)/listener: private TOOL_LIBS := -lzstd -lz

# A file in each form, and an offer with the ports that answer it.
$(FUZZ)/listener.seeds: $(BUILD)/tracegen
	$(call say,GEN)
	$(Q)rm -rf $@ && mkdir -p $@ && $< 2 1 >$@/6
	$(Q)for kind in none zstd; do trace-cmd convert --file-version 7 \
		--compression $$kind -i $@/6 -o $@/7-$$kind >/dev/null 2>&1 || exit; done
	$(Q){ printf %08X 34 1 12 2 4096 2; echo 74637000736F6E646500; \
		printf %08X 20 2 4 2; echo 37003800; } | basenc -d --base16 >$@/messages
