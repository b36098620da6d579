# SPDX-License-Identifier: GPL-2.0
# Installation and packages.
#
#   make install [PREFIX=/usr/local] [DESTDIR=dir] [KVER=release]
#   make install-links [LINKS='stap dtrace']
#   make uninstall [DESTDIR=dir]
#   make deb		the packages sonde and sonde-dkms, in BUILD/deb
#   make deb-module KVER=release [SIGN_KEY=file SIGN_CERT=file]
#
# docs/install.md says more.

VERSION := $(shell sed -n 's/^.define SONDE_VERSION "\(.*\)"$$/\1/p' uapi/sonde.h)
PREFIX ?= /usr/local
prefix := $(patsubst %/,%,$(PREFIX))
# The tool looks for ../share/sonde from its own folder, so these two share a prefix.
bindir := $(prefix)/bin
datadir := $(prefix)/share
libexecdir := $(prefix)/libexec/sonde
UNITDIR ?= $(if $(filter /usr,$(prefix)),/usr,/usr/local)/lib/systemd/system
DEB := $(abspath $(BUILD))/deb
export DESTDIR

.PHONY: install install-links uninstall stage-tool stage-dkms check-prefix deb deb-module

# $(call put,MODE,FILES,FOLDER) copies files to a folder under STAGE.
put = $(if $(2),install -D -m $(1) -t '$(STAGE)$(strip $(3))' $(2))
# $(call fill,MODE,NAME,PATH) does so for packaging/NAME.in, replacing its @VARIABLES@.
fill = sed 's|@BINDIR@|$(bindir)|; s|@LIBEXECDIR@|$(libexecdir)|; s|@VERSION@|$(VERSION)|' \
	packaging/$(2).in | install -D -m $(1) /dev/stdin '$(STAGE)$(strip $(3))'

check-prefix:
	$(Q)echo '$(PREFIX)' | grep -qx '\(/[[:alnum:]_+-][[:alnum:]._+-]*\)\+/\?' || { \
		echo "PREFIX must be an absolute path of letters, digits and ._+-" >&2; \
		exit 1; }

# These two lay files out under STAGE, for `make install` and debian/rules.
stage-tool: tool
	$(if $(STAGE),,$(error $@ needs STAGE=dir))
	$(Q)$(call put,755,$(BUILD)/sonde,$(bindir))
	$(Q)$(call put,755,$(BUILD)/sonde-trace,$(libexecdir))
	$(Q)cd tools && find library ready -type f ! -name '.*' ! -name '*~' \
		-exec install -D -m 644 {} '$(abspath $(STAGE))$(datadir)/sonde/{}' \;
	$(Q)$(call put,644,$(wildcard tools/examples/*),$(datadir)/doc/sonde/examples)
	$(Q)$(call put,644,$(wildcard packaging/access/*),$(datadir)/sonde/access)
	$(Q)$(call put,644,$(wildcard docs/*),$(datadir)/doc/sonde/docs)
	$(Q)$(call put,644,README.md CHANGELOG.md,$(datadir)/doc/sonde)
	$(Q)$(foreach page,$(wildcard tools/man/*.[1-8]),$(call put,644,$(page), \
		$(datadir)/man/man$(subst .,,$(suffix $(page)))) &&) true
	$(Q)$(foreach file,$(wildcard tools/completion/*),install -D -m 644 $(file) \
		'$(STAGE)$(datadir)/bash-completion/completions/$(basename $(notdir $(file)))' &&) true
	$(Q)$(call put,755,packaging/loaded-module,$(libexecdir))
	$(Q)$(call fill,755,links,$(libexecdir)/links)
	$(Q)$(call fill,644,sonde@.service,$(UNITDIR)/sonde@.service)

stage-dkms:
	$(if $(STAGE),,$(error $@ needs STAGE=dir))
	$(Q)find dkms.conf Kbuild module uapi -type f ! -name '.*' ! -name '*~' | \
		tar -cT - | { mkdir -p '$(STAGE)/usr/src/sonde-$(VERSION)' && \
		tar -xmC '$(STAGE)/usr/src/sonde-$(VERSION)' --no-same-owner; }
	$(Q)chmod -R u=rwX,go=rX '$(STAGE)/usr/src'
	$(Q)$(call put,755,packaging/check-kernel,$(libexecdir))
	$(Q)$(call fill,755,dkms-module,$(libexecdir)/dkms-module)
	$(Q)$(call fill,755,kernel-hook,/etc/kernel/postinst.d/sonde)
	$(Q)$(call fill,755,kernel-hook,/etc/kernel/header_postinst.d/sonde)

install: check-prefix tool
	$(Q)stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
		$(STAGE_MAKE) stage-tool stage-dkms STAGE="$$stage" && \
		install -m 755 packaging/uninstall "$$stage$(libexecdir)" && \
		packaging/install "$$stage" $(libexecdir) $(VERSION) $(kernel)

# If that recipe named $(MAKE) directly, even `make -n install` would run it.
STAGE_MAKE = $(MAKE) -j1

install-links:
	$(Q)test -x "$$DESTDIR$(libexecdir)/links" || { \
		echo "sonde is not installed under $(PREFIX); run 'make install' first" >&2; \
		exit 1; }
	$(Q)"$$DESTDIR$(libexecdir)/links" add $(LINKS)

uninstall:
	$(Q)packaging/uninstall

# dpkg-buildpackage writes in the source tree and in its parent, so it gets a copy.
deb:
	$(Q)scripts/install-packages build deb
	$(Q)rm -rf $(DEB)/source && mkdir -p $(DEB)/source
	$(Q)cp -R Makefile Kbuild dkms.conf README.md CHANGELOG.md debian docs module packaging \
		scripts selftests tools uapi $(DEB)/source
	$(Q)cd $(DEB)/source && env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR \
		dpkg-buildpackage --build=binary --no-sign
	$(Q)rm -rf $(DEB)/source

deb-module: module
	$(Q)packaging/module-deb/build $(MODULE_DIR)/sonde.ko $(KDIR) $(DEB) \
		'$(SIGN_KEY)' '$(SIGN_CERT)'
