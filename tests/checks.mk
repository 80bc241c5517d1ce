# `make test`, `make test-device`, `make lint` and `make format`. Each tests/*/test_*.c is a program
# of its own.

TEST_SOURCES = $(wildcard tests/*/test_*.c)
SUPPORT = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TESTS = $(patsubst %.c,$(BUILD)/%,$(filter-out tests/threads/%,$(TEST_SOURCES)))
THREAD_TESTS = $(patsubst %.c,$(BUILD)/%,$(filter tests/threads/%,$(TEST_SOURCES)))
ALL_C = $(shell find src include tests -name '*.[ch]')
SCRIPTS = .ci/run .ci/packages src/base/embed.sh tests/lint_layout.sh
ADDRESS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The drivers' LLVM replaces the signal stack, which the address sanitizer would try to free.
TEST_ENVIRONMENT = TEST_BUILD=$(abspath $(BUILD)) POCL_CACHE_DIR=$(abspath $(BUILD)/../cache) \
	ASAN_OPTIONS=use_sigaltstack=0:verify_asan_link_order=0:print_suppressions=0
KNOWN_ANSWERS = $(BUILD)/test-device $(BUILD)/known $(BUILD)/crowd $(BUILD)/faults.so
PLAIN_PROGRAMS = $(BUILD)/subject $(BUILD)/transfers $(BUILD)/awkward $(BUILD)/entangled \
	$(BUILD)/rods $(BUILD)/builds $(BUILD)/crowd $(BUILD)/tried $(BUILD)/random_spread $(BUILD)/streams
POCL_ONLY = OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_MAX_PTHREAD_COUNT=2
TEST_HELPERS = $(PLAIN_PROGRAMS) $(addprefix $(BUILD)/,opener random_order host fetcher known wrapped impostor)

# ONLY='word ...' chooses the tests whose path has one of the words in it.
CHOSEN = $(foreach test,$(TEST_SOURCES:.c=) tests/known, \
	$(if $(strip $(foreach word,$(or $(ONLY),tests),$(findstring $(word),$(test)))),$(test)))
# These need two kernels to run at the same time, so they run last and one by one.
MEASURING = $(addprefix tests/device/test_,added_order check guide run watch) tests/known
ALONE = $(filter $(MEASURING),$(CHOSEN))
WITH_THREADS = $(filter tests/threads/%,$(CHOSEN))
# These take a minute each, so they start first.
SLOW = $(filter $(addprefix tests/,device/test_try device/test_awkward unit/test_limits),$(CHOSEN))
SIDE_BY_SIDE = $(SLOW) $(filter-out $(SLOW) $(ALONE) $(WITH_THREADS),$(CHOSEN))

# $(call run_tests,FOLDER,SANITIZER,TESTS,FLAGS): builds and runs them, and notes a failure in `status`.
run_tests = $(if $(3),$(AGAIN) -s --keep-going $(4) BUILD=$(BUILD)/$(1) CFLAGS='-O1 -g' SANITIZE='$(2)' \
	$(3) || status=1;)

.PHONY: bench fuzz test test-device test-programs lint format tidy

test:
	$(if $(strip $(CHOSEN)),,$(error no test has '$(ONLY)' in its path))
	@.ci/packages build test
	+@status=0; \
	($(call run_tests,thread,-fsanitize=thread,$(WITH_THREADS:=.run),--output-sync) exit $$status) & \
	threads=$$!; \
	$(call run_tests,address,$(ADDRESS),$(strip $(SIDE_BY_SIDE:=.built) $(ALONE:=.built)),--output-sync) \
	$(call run_tests,address,$(ADDRESS),$(strip $(SIDE_BY_SIDE:=.run)),--output-sync) \
	wait $$threads || status=1; \
	$(call run_tests,address,$(ADDRESS),$(ALONE:=.run),-j1) \
	exit $$status

# DEVICE=PLATFORM:DEVICE chooses the device, and ONLY=word the cases whose name has that word in it.
test-device:
	@.ci/packages build device
	@$(AGAIN) -s all $(KNOWN_ANSWERS)
	@$(BUILD)/test-device $(if $(ONLY),--only '$(ONLY)') $(if $(DEVICE),'$(DEVICE)')

test-programs: $(TESTS) tests/known.built

tests/%.built: $(BUILD)/tests/% ;

tests/%.run: $(BUILD)/tests/%
	$(TEST_ENVIRONMENT) $<

# The thread sanitizer of older compilers cannot start where addresses are widely randomised.
tests/threads/%.run: $(BUILD)/tests/threads/%
	$(TEST_ENVIRONMENT) $$(setarch -R true 2>/dev/null && echo setarch -R) $<

tests/known.built: all $(KNOWN_ANSWERS)

tests/known.run: tests/known.built
	$(TEST_ENVIRONMENT) $(POCL_ONLY) $(BUILD)/test-device --pocl

# A test that runs commands is built with clgantt, and with each helper that its source names.
SHELL_TESTS := $(shell grep -l support/shell.h $(TEST_SOURCES))
tests_naming = $(patsubst %.c,$(BUILD)/%,$(shell grep -lwE '$(1)' $(SHELL_TESTS)))
$(SHELL_TESTS:%.c=$(BUILD)/%): | all
$(call tests_naming,FAULTS|LAYER): | $(BUILD)/faults.so
$(foreach helper,$(TEST_HELPERS),$(eval $(call tests_naming,$(notdir $(helper))): | $(helper)))

$(TESTS) $(THREAD_TESTS): %: %.o $(SUPPORT) $(BUILD)/libclgantt.a
	$(LINK) -o $@ $^ $(LIBS) $(shell pkg-config --libs cmocka)

# The layer's reader of OpenCL C is tested by itself too, and so with the sanitizers.
SOURCE_READER = $(patsubst src/watch/layer/%.c,$(BUILD)/tests/source/%.o, \
	$(wildcard src/watch/layer/source/*.c) src/watch/layer/objects/declarations.c)

$(BUILD)/tests/unit/test_source_reader fuzz-opencl_c: $(SOURCE_READER)

$(SOURCE_READER): $(BUILD)/tests/source/%.o: src/watch/layer/%.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/tests/unit/test_cost: $(BUILD)/src/watch/layer/cost.o
$(BUILD)/tests/unit/test_unwind: $(BUILD)/src/watch/layer/unwind.o
$(BUILD)/tests/unit/test_try_times: $(BUILD)/src/watch/layer/stopwatch.o

$(BUILD)/test-device: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/known/*.c)) $(BUILD)/libclgantt.a
	$(LINK) -o $@ $^ $(shell pkg-config --libs jansson inih) -lm

$(BUILD)/faults.so: $(wildcard tests/layer/*.[ch])
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden -o $@ $(filter %.c,$^)

# Other people's programs: they are built without a sanitizer, and without clgantt's code.
$(PLAIN_PROGRAMS) $(BUILD)/bare: $(BUILD)/%: tests/programs/%.c $(wildcard tests/programs/plain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL -pthread

$(BUILD)/random_order: tests/programs/random_order.c $(wildcard tests/programs/plain.* tests/support/order_plan.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL -pthread

$(BUILD)/known: $(wildcard tests/known/programs/*.[ch] tests/programs/plain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL -pthread

$(BUILD)/pairs: tests/programs/pairs.c tests/known/programs/helpers.c \
		tests/known/programs/programs.h $(wildcard tests/programs/plain.* tests/programs/gain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL

$(BUILD)/chains: tests/programs/chains.c $(wildcard tests/programs/plain.* tests/programs/gain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lOpenCL

$(BUILD)/products: tests/programs/products.c $(wildcard tests/programs/plain.* tests/programs/gain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $(filter %.c,$^) -lclblast -lOpenCL

$(BUILD)/opener: tests/programs/opener.c tests/programs/plain.h
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $<

# A program that does not link OpenCL, and its plug-ins.
$(BUILD)/host: tests/programs/hosting/host.c $(BUILD)/plugin-1.so $(BUILD)/plugin-2.so $(BUILD)/own_names.so \
		$(BUILD)/waiter-1.so $(BUILD)/waiter-2.so
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $<

$(BUILD)/plugin-%.so: tests/programs/hosting/plugin.c $(wildcard tests/programs/plain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -DVERSION=$* -o $@ $(filter %.c,$^) -lOpenCL -pthread

$(BUILD)/waiter-%.so: tests/programs/hosting/waiter.c $(wildcard tests/programs/plain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -DVERSION=$* -o $@ $(filter %.c,$^) -lOpenCL -Wl,--build-id

$(BUILD)/own_names.so: tests/programs/hosting/own_names.c
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $<

# One program with its debug information in each form. The last one's split files are gone.
WRAPPED = $(CC) $(LANGUAGE) $(WARNINGS) -O2 -g $(filter %.c,$^) -lOpenCL
$(BUILD)/wrapped: tests/programs/lines/wrapped.c $(wildcard tests/programs/plain.*)
	$(WRAPPED) -flto -o $@-lto
	$(WRAPPED) -gsplit-dwarf -o $@-split
	$(WRAPPED) -gsplit-dwarf -o $@-lost && rm $@-lost*.dwo
	$(WRAPPED) -o $@

$(BUILD)/impostor: tests/programs/lines/impostor.c $(wildcard tests/programs/plain.*)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -rdynamic -o $@ $(filter %.c,$^) -lOpenCL

$(BUILD)/fetcher: tests/programs/hosting/fetcher.c $(BUILD)/small_loader.so
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -o $@ $^ -Wl,-rpath,'$$ORIGIN'

$(BUILD)/small_loader.so: tests/programs/hosting/small_loader.c tests/programs/hosting/small_loader.map
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $< -Wl,-soname,$(@F),--version-script,$(lastword $^)

lint:
	@.ci/packages build test lint bench
	@echo clang-format; clang-format --dry-run --Werror $(ALL_C)
	shellcheck $(SCRIPTS)
	mandoc -Tlint man/*
	@echo cppcheck; cppcheck --quiet --error-exitcode=1 --enable=warning,style,performance,portability \
		--inline-suppr --std=c11 -Iinclude -D__GNUC__ -D'json_object_foreach(o,k,v)=while((k=key_of(o))&&(v=value_of(o)))' \
		-j$(shell nproc) $(filter %.c,$(ALL_C))
	@$(AGAIN) -s BUILD=$(BUILD)/strict CFLAGS='-O2 -Werror' all tidy
	shellcheck $(BUILD)/strict/clgantt.bash
	tests/lint_layout.sh $(BUILD)/strict

tidy: $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(ALL_C)))

$(BUILD)/%.tidy: %.c $(filter %.h,$(ALL_C)) .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) $(LIBRARY_FLAGS) $(WARNINGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# DEVICE=PLATFORM:DEVICE chooses the device, ONLY=word the groups of figures, and PEER='command' a
# tracer to set beside `watch`. EARLIER=path is another clgantt to set beside `report`. COMMANDS=N
# shortens the group `memory`. ROWS='word ...' and RUNS=N shorten the group `try`.
bench:
	@.ci/packages build device bench
	@$(AGAIN) -s all $(addprefix $(BUILD)/,bare products known pairs chains bench)
	@PATH="$(abspath $(BUILD)):$$PATH" $(BUILD)/bench $(ONLY)

$(BUILD)/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(BUILD)/libclgantt.a
	$(LINK) -o $@ $^ $(LIBS)

format:
	@clang-format -i $(ALL_C)

# Each target in turn for FUZZ_SECONDS, starting from the shipped files. It needs clang's libFuzzer.
FUZZ_SECONDS ?= 600
FUZZERS ?= table recording chrome log mix theme supplement opencl_c
SEEDS_table = tests/data/traces
SEEDS_recording = tests/data/formats
SEEDS_chrome = tests/data/chrome
SEEDS_log = tests/data/logs
SEEDS_mix = kernels/mixes
SEEDS_theme = themes
SEEDS_supplement = tests/data/supplements
SEEDS_opencl_c = tests/data/opencl_c

fuzz:
	@.ci/packages build fuzz
	@$(AGAIN) -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' \
		SANITIZE='$(ADDRESS) -fsanitize=fuzzer-no-link' $(FUZZERS:%=fuzz-%)

# One target reads every kind of trace; its seeds decide which reader it explores.
$(patsubst %,$(BUILD)/tests/fuzz/%.o,table recording chrome log): $(BUILD)/tests/fuzz/trace.o
	cp $< $@

fuzz-%: $(BUILD)/tests/fuzz/%.o $(BUILD)/libclgantt.a
	$(LINK) -fsanitize=fuzzer -o $(BUILD)/$* $^ $(LIBS)
	mkdir -p $(BUILD)/$*.corpus
	$(BUILD)/$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/ $(BUILD)/$*.corpus $(SEEDS_$*)
