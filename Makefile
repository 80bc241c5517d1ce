# `make` builds build/clgantt. Other targets: run, test, lint, format, install, uninstall, clean.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

LIBRARIES = OpenCL ncursesw inih jansson
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
	-Wno-unused-parameter
LANGUAGE = -std=c11 -Iinclude -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -DNCURSES_WIDECHAR=1
# Expanded late: `make run` and `make test` install these libraries first.
LIBRARY_FLAGS = $(filter -I%,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread
COMPILE = $(CC) $(LANGUAGE) $(LIBRARY_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -pthread
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS)
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

SOURCES = $(wildcard src/*/*.c)
EMBEDDED = $(sort $(wildcard kernels/*.cl kernels/mixes/*.ini themes/*.ini))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o

.PHONY: all run install uninstall clean libraries
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/clgantt $(BUILD)/libclgantt-watch.so

libraries:
	@pkg-config --exists $(LIBRARIES) || .ci/packages --name build

$(BUILD)/clgantt: $(BUILD)/src/main.o $(BUILD)/libclgantt.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/libclgantt.a: $(OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

# It runs inside other programs, so it has no sanitizer and needs only libc.
$(BUILD)/libclgantt-watch.so: $(wildcard src/watch/library/*.c) src/base/clock.c \
		$(wildcard include/clgantt/watch/*.h) include/clgantt/trace/command.h Makefile | libraries
	@mkdir -p $(@D)
	$(filter-out $(SANITIZE),$(COMPILE)) -shared -fPIC -fvisibility=hidden $(LDFLAGS) \
		-Wl,-z,nodelete,-z,defs -o $@ $(filter %.c,$^)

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
	install -Dm644 man/clgantt.1 "$(DESTDIR)$(PREFIX)/share/man/man1/clgantt.1"
	install -Dm644 man/clgantt.5 "$(DESTDIR)$(PREFIX)/share/man/man5/clgantt.5"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -f bin/clgantt share/man/man1/clgantt.1 share/man/man5/clgantt.5

clean:
	rm -rf $(BUILD)

include tests/checks.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
