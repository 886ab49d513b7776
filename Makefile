# Every target sets up what it needs in .venv. They need only Rust, Python and make.

PYTHON ?= python3
BIN := .venv/bin
export PYO3_PYTHON := $(abspath $(BIN)/python)

SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -type f)
EXTRAS := train,notebook,onnx,ray,pettingzoo,sb3,torchrl,tensorboard

QUICK := annotations board book cgt collections engine env explorer frozen layers pictures play \
         positions proofs reading surface territory vector_env writing

# TORCH=cpu takes PyTorch's small build, in place of the one for CUDA.
UV := $(BIN)/uv pip install --python $(BIN)/python $(if $(TORCH),--torch-backend=$(TORCH))

# JupyterLab would otherwise fetch news, its latest version and a list of extensions.
OFFLINE_LAB := --LabApp.news_url=None --LabApp.extension_manager=readonly \
               --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate

.PHONY: run lab test test-python test-rust check lint lint-rust lint-python bench format docs \
        notebooks dist chromium

run: .venv/train.stamp  ## Learn the standard board in two minutes. Pass options as ARGS="--minutes 10".
	$(BIN)/amazons train --algorithm td $(ARGS)

# JupyterLab hides the saved pictures of a notebook that it has not been told to trust.
lab: .venv/lab.stamp  ## Open the notebooks in JupyterLab.
	$(BIN)/jupyter trust notebooks/*.ipynb
	$(BIN)/jupyter lab --notebook-dir=notebooks --LabApp.default_url=/lab/tree/1-rules.ipynb \
	  $(OFFLINE_LAB) $(ARGS)

test:  ## Everything that CI checks.
	$(MAKE) -j3 test-python test-rust lint-python

# Reordered by their number of tests, the slowest files would come last, and leave a core idle.
test-python: .venv/dev.stamp chromium
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder $(ARGS)

check: lint  ## The quick part of that: the linters, and the tests that need no training or browser.
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=4 $(QUICK:%=tests/test_%.py) $(ARGS)

test-rust: lint-rust
	cargo test --locked --quiet --lib

lint: lint-rust lint-python

lint-rust: .venv/uv.stamp
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets --features python -- -D warnings

lint-python: .venv/dev.stamp
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file tests/stubtest.ini amazons._core

bench: .venv/dev.stamp
	$(BIN)/amazons bench $(ARGS)

format: .venv/dev.stamp
	cargo fmt
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

docs: .venv/dev.stamp  ## Write the API reference.
	$(BIN)/python docs/manual.py

notebooks: .venv/dev.stamp  ## Run the notebooks and save their outputs.
	$(BIN)/python tests/lessons.py

dist:  ## Build the wheel and the source distribution, as the release workflow does.
	$(PYTHON) .ci/package.py wheel
	$(PYTHON) .ci/package.py sdist

# The widget's tests need a browser. If none can be had, they are skipped, and say so.
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo -n)
chromium:
	@command -v chromium || command -v chromium-browser || command -v google-chrome || \
	{ $(AS_ROOT) apt-get -qq update && \
	  $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
	    apt-get -qq install --no-install-recommends chromium fonts-dejavu-core; } || \
	echo "Chromium is not on PATH and could not be installed: the browser tests will be skipped."

.venv/uv.stamp:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	touch $@

# An editable install, which maturin builds in release mode.
.venv/train.stamp: .venv/uv.stamp $(SOURCES)
	@echo "Compiling the core, and installing PyTorch. The first time, this takes a few minutes."
	$(UV) --reinstall-package amazons --editable '.[train]'
	touch $@

.venv/lab.stamp: .venv/uv.stamp $(SOURCES)
	@echo "Compiling the core, and installing JupyterLab. The first time, this takes a few minutes."
	$(UV) --reinstall-package amazons --editable '.[train,notebook]'
	touch $@ .venv/train.stamp

.venv/dev.stamp: .venv/uv.stamp $(SOURCES)
	@echo "Compiling the core, and installing every extra. The first time, this takes a few minutes."
	$(UV) --quiet --compile-bytecode --reinstall-package amazons --editable '.[$(EXTRAS)]' --group dev
	touch $@ .venv/train.stamp .venv/lab.stamp
