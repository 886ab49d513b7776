# Every target sets up what it needs in .venv. They need only Rust, Python and make.

PYTHON ?= python3
BIN := .venv/bin
export PYO3_PYTHON := $(abspath $(BIN)/python)

SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -name '*.rs')
EXTRAS := train,ray,pettingzoo,sb3,torchrl

.PHONY: run test lint bench format

run: .venv/train.stamp  ## Train an agent. Pass options as ARGS="--minutes 10".
	$(BIN)/amazons train $(ARGS)

test: lint  ## Everything that CI checks.
	cargo test --locked --quiet
	$(BIN)/pytest -q $(ARGS)

lint: .venv/dev.stamp
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets --features python -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml amazons._core

bench: .venv/dev.stamp
	$(BIN)/amazons bench $(ARGS)

format: .venv/dev.stamp
	cargo fmt
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# Dependency groups need pip 25.1.
.venv/pip.stamp:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	touch $@

# An editable install, which maturin builds in release mode.
.venv/train.stamp: .venv/pip.stamp $(SOURCES)
	$(BIN)/python -m pip install --editable '.[train]'
	touch $@

.venv/dev.stamp: .venv/pip.stamp $(SOURCES)
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]' --group dev
	touch $@ .venv/train.stamp
