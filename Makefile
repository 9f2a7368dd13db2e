PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test lint format clean

demo: $(READY)
	$(BIN)/kabi inspect tests/data/openmp/basic-clang19-O2-gfx90a-sm80 -k axpy
	@echo
	$(BIN)/kabi upgrade tests/data/openmp/basic-clang19-O2-gfx90a-sm80 -k axpy --verify
	@echo
	$(BIN)/kabi selftest

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict kabi
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

clean:
	rm -rf .venv build dist

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
