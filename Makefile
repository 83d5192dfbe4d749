# Shortcuts over CMake. docs/building.md describes them.

BUILD ?= build/release
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
CMAKE_ARGS ?=
ARGS ?=

MAKEFLAGS += --no-print-directory
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all configure run test bench demo inspect docs amalgamation exports clean

all: configure
	@$(compile)

configure:
	@cmake -S . -B $(BUILD) $(CMAKE_ARGS)

run: configure
	@$(compile) --target network
	$(BUILD)/network $(ARGS)

test: all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

bench: configure
	@$(compile) --target benchmarks
	@for program in $$(cat $(BUILD)/benchmarks.txt); do $(BUILD)/$$program $(ARGS) || exit; done

demo: configure
	@$(compile) --target colony
	$(BUILD)/colony $(ARGS)

# With a window, unless this is Linux without a display.
display = $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname))

inspect: configure
	@$(compile) --target colony
	$(BUILD)/colony --inspect $(if $(display),,--headless) $(ARGS)

docs:
	@mkdir -p build/reference
	doxygen cmake/Doxyfile
	@echo "Wrote build/reference/index.html"

amalgamation:
	cmake -DOUTPUT=build/amalgamation -P cmake/amalgamate.cmake

exports: configure
	@$(compile) --target update_exports

clean:
	rm -rf build
