PYTHON ?= python3
BIN := .venv/bin
PY := $(BIN)/python
INSTALLED := .venv/installed
NATIVE := generated/_native.abi3.so
CORES := $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all native trees fast-er pattern demo test test-avx512 test-install lint bench clean

# The generator decides which C files exist, so a second make compiles them. It leaves
# unchanged files alone, so only what a changed tree or template affects is rebuilt.
all: $(INSTALLED)
	@$(PY) -m cornersmith.codegen generated
	@$(MAKE) -j$(CORES) native

# The install skips the C, which may be missing or broken until the generator has run.
$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	CORNERSMITH_SKIP_C=1 $(PY) -m pip install --quiet --editable '.[dev]'
	@touch $@

OBJECTS := $(patsubst generated/%.c,build/obj/%.o,$(wildcard generated/*.c))
COMPILE = $(CC) $(shell cat codegen/cflags.txt) $(CFLAGS) -fPIC -Igenerated -MMD -MP -c $< -o $@
PYTHON_HEADERS = $(shell $(PY) -c 'import sysconfig; print(sysconfig.get_path("include"))')
ifeq ($(shell uname),Darwin)
LDFLAGS += -undefined dynamic_lookup
endif

native: $(NATIVE)
	@:

# Linked aside and renamed, because a running Python may have the old module mapped.
$(NATIVE): $(OBJECTS) build/obj/_native.o
	@echo "link $@"
	@$(CC) -shared $(LDFLAGS) $^ -lm -o build/native.so && mv build/native.so $@

build/obj/%.o: generated/%.c codegen/cflags.txt | build/obj
	@echo "compile $<"
	@$(COMPILE) -Wall -Wextra

build/obj/_native.o: build/_native.c codegen/cflags.txt | build/obj
	@$(COMPILE) -I"$(PYTHON_HEADERS)"

build/_native.c: $(wildcard generated/*.h) codegen/binding.py | build/obj
	@$(PY) -m cornersmith.codegen.binding generated $@ >/dev/null && touch $@

build/obj:
	@mkdir -p $@

-include $(wildcard build/obj/*.d)

# A name that exists stays one word, spaces and all. Anything else may be several, or a glob.
paths = $(if $(and $(1),$(shell test -e "$(1)" && echo yes)),"$(1)",$(1))

trees: all
	$(if $(VIDEO),,$(error name the footage to train on: make trees VIDEO=clip.mp4))
	for n in 9 10 11 12; do $(BIN)/cornersmith train $(call paths,$(VIDEO)) -n $$n -o generated/fast$$n.json || exit; done
	@$(MAKE) all

fast-er: all
	$(if $(PHOTOS),,$(error name the photos to learn from: make fast-er PHOTOS=folder))
	$(BIN)/cornersmith anneal $(call paths,$(PHOTOS)) --radius 3.7 --max-offsets 20 -o generated/fast-er.json
	@$(MAKE) all

pattern: all
	$(if $(PHOTOS),,$(error name the photos to learn from: make pattern PHOTOS=folder))
	$(BIN)/cornersmith train-pattern $(call paths,$(PHOTOS)) -o generated/orb_pattern.json
	@$(MAKE) all

demo: all
	$(BIN)/cornersmith demo $(call paths,$(VIDEO))

test: all
	$(PY) -m pytest $(or $(TESTS),--numprocesses=auto --maxprocesses=8 --dist=loadfile)

test-install: $(INSTALLED)
	$(PY) -m pytest tests/installation.py

# Tests the AVX-512 back end on an AVX2 processor. It needs SIMDe's headers (libsimde-dev).
EMULATE := -O1 -mavx2 -mbmi -mbmi2 -mpopcnt -Wno-psabi -isystem $(CURDIR)/tests/support/avx512
EMULATED := build/obj/core.o $(filter %_avx512.o,$(OBJECTS))

test-avx512: all
	@$(MAKE) -j$(CORES) build/avx512/_native.abi3.so
	CFLAGS="$(EMULATE)" $(PY) -m pytest -p support.avx512.plugin $(or $(TESTS),-k avx512)

build/avx512/_native.abi3.so: $(filter-out $(EMULATED),$(OBJECTS)) build/obj/_native.o \
		$(EMULATED:build/obj/%=build/avx512/%)
	@$(CC) -shared $(LDFLAGS) $^ -lm -o $@

build/avx512/%.o: generated/%.c build/obj/%.o $(wildcard tests/support/avx512/*.h)
	@mkdir -p $(@D)
	@$(COMPILE) $(EMULATE) '-D__builtin_cpu_supports(feature)=1'

# The checkers cannot follow the mapping of folders to import names, so they read a tree of links.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@rm -rf build/typed && mkdir -p build/typed/cornersmith
	@cd build/typed/cornersmith && ln -s ../../../api/* $(addprefix ../../../,codegen evaluation generated learner runtime) .
	MYPYPATH=build/typed $(BIN)/mypy --package cornersmith
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache

bench: all
	$(PY) -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

clean:
	rm -rf build dist cornersmith-demo $(NATIVE) .hypothesis .pytest_cache .ruff_cache
	find . -name .venv -prune -o -name __pycache__ -prune -exec rm -rf {} +
