PYTHON ?= python3
FUZZ_SECONDS ?= 600
# xdist would count the cores of the machine, not those that a container may use.
CORES := $(shell nproc 2> /dev/null || echo auto)
BIN := .venv/bin
READY := .venv/.installed
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
DEMO := tests/data/openmp/basic-clang19-O2-gfx90a-sm80

.PHONY: demo test coverage compatibility platforms bench fuzz mutate lint format schemas examples clean

demo: $(READY)
	$(BIN)/kabi inspect $(DEMO) -k axpy
	@echo
	@mkdir -p build
	$(BIN)/kabi inspect $(DEMO) -k axpy --json > build/axpy.json
	$(BIN)/kabi upgrade build/axpy.json -o build/axpy-v4.json --verify
	@echo
	$(BIN)/kabi selftest

test: $(READY)
ifndef COVERAGE
	$(BIN)/pytest -n $(CORES) --dist worksteal
else
	rm -rf build/coverage
	$(BIN)/coverage run -m pytest -n $(CORES) --dist worksteal
	$(BIN)/coverage combine --quiet
	@# A killed process can leave a file that cannot be combined.
	@rm -f build/coverage/data.*
	$(BIN)/coverage json --quiet -o build/coverage/report.json
	$(BIN)/python -m tests.branch_coverage build/coverage/report.json
endif

coverage:
	$(MAKE) test COVERAGE=1

bench: $(READY)
	$(BIN)/python -m compileall -q kabi
	$(BIN)/python -m tests.benchmarks

fuzz: $(READY)
	@$(BIN)/python -c 'import atheris' 2> /dev/null || $(INSTALL) '.[fuzz]'
	$(BIN)/python -m tests.fuzz $(FUZZ_SECONDS) $(FAMILIES)

mutate: $(READY)
	@$(BIN)/python -c 'import mutmut' 2> /dev/null || $(INSTALL) '.[mutate]'
	$(BIN)/python -m tests.mutation $(MODULES)

compatibility: $(READY)
	$(BIN)/python ../shared/tools/compatibility --kabi $(BIN)/kabi

platforms: $(READY)
	.ci/install-platforms
	$(BIN)/python -m tests.platforms $(MACHINES)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict kabi
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

schemas: $(READY)
	$(BIN)/python tests/write_schemas.py

examples: $(READY)
	KABI_REFRESH_EXAMPLES=1 $(BIN)/pytest tests/test_docs.py

clean:
	rm -rf .venv build dist

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	$(BIN)/python -m compileall -q kabi
	touch $@
