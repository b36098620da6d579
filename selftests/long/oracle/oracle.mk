# SPDX-License-Identifier: GPL-2.0
#
#   make test-oracle [CASE=glob]	the language cases, under the real SystemTap

.PHONY: test-oracle

test-oracle:
	$(Q)scripts/install-packages build guest oracle
	+$(Q)$(SUBMAKE) suite
	$(Q)CASE='$(CASE)' selftests/long/oracle/compile $(BUILD)/oracle
	$(Q)$(WITH_BUILD) selftests/support/qemu/run --kernel 6.1 --timeout 900 \
		env CASE='$(CASE)' selftests/long/oracle/compare \
		"$$(scripts/fetch-systemtap)" $(BUILD)/oracle
