# SPDX-License-Identifier: GPL-2.0
# The fuzzers of the tool's readers.

FUZZERS += script dscript unwind metadata
FUZZ_MODULE_SRCS += selftests/long/fuzz/module_checks.c

FILE_FUZZERS := $(FUZZ)/script $(FUZZ)/dscript $(FUZZ)/unwind
$(FILE_FUZZERS): LDLIBS := $(addprefix -Xlinker --wrap=, \
	procfs_open binaries_find binaries_of_process binaries_libraries)
$(FILE_FUZZERS): $(FUZZ)/%: $(FUZZ)/tool/selftests/long/fuzz/%.o \
	$(FUZZ)/tool/selftests/long/fuzz/only_file.o $(FUZZ)/tool.a \
	$(FUZZ)/module/selftests/long/fuzz/module_checks.o $(FUZZ)/module.a $(FUZZ)/%.seeds
$(FUZZ)/script: $(FUZZ)/script.dict $(FUZZ)/script.sample | $(FUZZ)/script.library
$(FUZZ)/dscript: $(FUZZ)/dscript.dict $(FUZZ)/dscript.sample | $(FUZZ)/dscript.library
$(FUZZ)/dscript: LDLIBS += -Xlinker --wrap=stat

$(FUZZ)/dscript.library:
	$(Q)mkdir -p $(@D) && ln -sfnr tools/library $@

$(FUZZ)/script.library:
	$(Q)mkdir -p $(@D) && ln -sfnr tools/library $@

$(FUZZ)/script.sample $(FUZZ)/dscript.sample: $(FUZZ)/unwind.seeds
	$(Q)cp $</probed-O2 $@

$(FILE_FUZZERS:=.seeds) $(FUZZ)/script.dict $(FUZZ)/dscript.dict: selftests/long/fuzz/seed
	$(call say,GEN)
	$(Q)rm -rf $@ && selftests/long/fuzz/seed $@

$(FUZZ)/metadata: LDLIBS := -Xlinker --wrap=ioctl
$(FUZZ)/metadata: $(FUZZ)/tool/selftests/long/fuzz/metadata.o $(FUZZ)/tool.a \
	$(FUZZ)/metadata.seeds

$(FUZZ)/metadata.seeds: selftests/host/unit/tool/metadata-2.hex \
	selftests/host/unit/tool/metadata-2-d.hex selftests/long/fuzz/records.hex
	$(call say,GEN)
	$(Q)mkdir -p $@ && basenc -d --base16 $< >$@/stap
	$(Q)cat $(wordlist 2,3,$^) | basenc -d --base16 >$@/d
