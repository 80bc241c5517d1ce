# `make` builds build/clgantt. Other targets: run, install, uninstall, dist, clean, and from
# tests/checks.mk: test, lint, format, bench, fuzz.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
# Runs what a cross compiler has built, as in EMULATOR=qemu-aarch64.
EMULATOR ?=

LIBRARIES = OpenCL ncursesw inih jansson libdw
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
	-Wno-unused-parameter
LANGUAGE = -std=c11 -Iinclude -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -DNCURSES_WIDECHAR=1
# Expanded late: `make run` and `make test` install these libraries first.
LIBRARY_FLAGS = $(filter -I%,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread
COMPILE = $(CC) $(LANGUAGE) $(LIBRARY_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -pthread
COMPILE_LAYER = $(filter-out $(SANITIZE),$(COMPILE)) -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

SOURCES = $(filter-out src/watch/layer/%,$(wildcard src/*/*.c src/*/*/*.c))
LAYER_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/watch/layer/*.c src/watch/layer/*/*.c))
LAYER_ENTRY = $(BUILD)/src/watch/layer/layer_entry.o
LAYER_LIBRARIES = $(BUILD)/libclgantt-watch.so $(BUILD)/libclgantt-layer.so
EMBEDDED = $(sort $(wildcard kernels/*.cl kernels/mixes/*.ini themes/*.ini))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o

RELEASE = clgantt-$(shell sed -n 's/.*CLGANTT_VERSION "\(.*\)"/\1/p' include/clgantt/base/common.h)
SHIPPED = Makefile README.md src kernels include themes tests man docs .ci .clang-format .clang-tidy

.PHONY: all run install uninstall dist clean libraries
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/clgantt $(LAYER_LIBRARIES) $(BUILD)/clgantt.bash

libraries:
	@pkg-config --exists $(LIBRARIES) 2>/dev/null || .ci/packages --name build

$(BUILD)/clgantt: $(BUILD)/src/main.o $(BUILD)/libclgantt.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/clgantt.bash: $(BUILD)/clgantt
	$(EMULATOR) $< --completion > $@

$(BUILD)/libclgantt.a: $(OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

# They run inside other programs, so they have no sanitizer and need only libc. Binding lazily would
# take kilobytes of the program's stack.
LINK_LAYER = $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -static-libgcc \
	-Wl,-z,nodelete,-z,defs,-z,now,-soname,$(@F) -o $@

$(BUILD)/libclgantt-watch.so: $(filter-out $(LAYER_ENTRY),$(LAYER_OBJECTS)) $(BUILD)/layer/clock.o \
		$(BUILD)/layer/access.o src/watch/layer/exports.map
	$(LINK_LAYER) $(filter %.o,$^) -Wl,--version-script,$(filter %.map,$^)

$(BUILD)/libclgantt-layer.so: $(LAYER_ENTRY) $(BUILD)/libclgantt-watch.so
	$(LINK_LAYER) $^ -Wl,-rpath,'$$ORIGIN'

$(LAYER_OBJECTS): $(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE_LAYER)

$(BUILD)/layer/access.o: src/trace/access.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE_LAYER)

$(BUILD)/layer/clock.o: src/base/clock.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE_LAYER)

# Every row of a large trace passes through many small functions, which -O3 inlines.
$(foreach folder,base trace formats analysis,$(BUILD)/src/$(folder)/%.o): CFLAGS := $(CFLAGS:-O2=-O3)

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# The folders are prerequisites so that removing a file counts as a change.
$(BUILD)/embedded.c: src/base/embed.sh $(EMBEDDED) kernels kernels/mixes themes
	@mkdir -p $(@D)
	sh src/base/embed.sh $(EMBEDDED) > $@

$(BUILD)/embedded.o: $(BUILD)/embedded.c | libraries
	$(COMPILE) -c -o $@ $<

run:
	@.ci/packages build device
	@$(AGAIN) -s all
	@$(BUILD)/clgantt $(ARGS)

install: all
	install -Dm755 $(BUILD)/clgantt "$(DESTDIR)$(PREFIX)/bin/clgantt"
	install -Dm644 $(LAYER_LIBRARIES) -t "$(DESTDIR)$(PREFIX)/lib/clgantt"
	install -Dm644 $(BUILD)/clgantt.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/clgantt"
	install -Dm644 man/clgantt.1 "$(DESTDIR)$(PREFIX)/share/man/man1/clgantt.1"
	install -Dm644 man/clgantt.5 "$(DESTDIR)$(PREFIX)/share/man/man5/clgantt.5"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/clgantt lib/clgantt share/bash-completion/completions/clgantt \
		share/man/man1/clgantt.1 share/man/man5/clgantt.5

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --sort=name --owner=0 --group=0 --transform 's,^,$(RELEASE)/,' \
		--file $(BUILD)/$(RELEASE).tar.gz $(SHIPPED)

clean:
	rm -rf $(BUILD)

include tests/checks.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d $(BUILD)/*/*/*/*/*.d)
