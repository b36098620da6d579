# SPDX-License-Identifier: GPL-2.0
# Tools of other versions, for versions.sh: what depends on the version is compiled
# again, against altered headers. The newer one has an opcode that the module lacks,
# in a gap between the numbers.

RELEASES := $(BUILD)/releases
VERSIONED := $(shell grep -lE 'SONDE_(VERSION|ABI|OPCODES)|\<(SONDE_OP_)?RANDOM\>' $(TOOL_SRCS))

alter-older := /define SONDE_VERSION/s/[0-9]/0/g
alter-newer := /define SONDE_VERSION/s/[0-9]/9/g; s/X(110, RANDOM/X(119, RANDOM/
alter-ancient := $(alter-older); s/\(define SONDE_ABI\).*/\1 0/
alter-future := $(alter-newer); s/\(define SONDE_ABI\).*/\1 999/

$(RELEASES)/%/sonde: $(TOOL_OBJS) selftests/guest/setup/setup.mk
	$(call say,CC)
	$(Q)cp -R uapi $(@D) && sed -i '$(alter-$*)' $(@D)/uapi/*.h
	$(Q)$(CC) -I$(@D) $(TOOL_FLAGS) $(CFLAGS) -O0 -s $(LDFLAGS) -o $@ $(VERSIONED) \
		$(filter-out $(VERSIONED:%.c=$(BUILD)/obj/%.o),$(TOOL_OBJS)) $(TOOL_LIBS)

# A key that no kernel trusts.
$(RELEASES)/key.der:
	$(call say,KEY)
	$(Q)openssl req -x509 -newkey rsa:2048 -nodes -subj '/CN=A stranger/' \
		-keyout $(@:.der=.priv) -outform DER -out $@ 2>/dev/null

suite: $(patsubst %,$(RELEASES)/%/sonde,older newer ancient future) $(RELEASES)/key.der
