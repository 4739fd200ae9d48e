PYTHON ?= python3
DATA ?= ../shared/data

.PHONY: demo test test-fast kernels lint wheel kafka bench pins

demo: .venv/installed
	.venv/bin/storyline demo $(ARGS)

# Many tests wait on a node or a broker, so three workers suit two cores. WORKERS=0 runs them in one process.
WORKERS ?= 3
PYTEST = .venv/bin/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

test: kernels
	$(PYTEST) $(ARGS)

test-fast: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

# The demo compiles most kernels. Otherwise every worker's first node would, all at once.
kernels: .venv/installed-dev
	.venv/bin/storyline demo --until-idle >/dev/null

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

# Builds the wheel, and runs the demo from it in a clean environment outside the checkout.
wheel: .venv/installed-dev
	.venv/bin/python -m tests.installing

kafka:
	$(PYTHON) deploy/kafka/local.py $(ARGS)

# Times every feature through every interface; or one benchmark, as in `make bench NAME=graph`.
NAME ?= speed
bench: build/bench/installed
	build/bench/bin/python -m tests.benchmarks.$(NAME) $(DATA) $(ARGS)

pins: .venv/installed-dev
	.venv/bin/pip install --quiet uv
	.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --extra accurate --extra mcp --extra dev \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[accurate,mcp,dev]'
	touch $@

# The peers want other versions of some libraries, so they get an environment of their own.
build/bench/installed: pyproject.toml
	$(PYTHON) -m venv build/bench
	build/bench/bin/pip install --quiet --editable '.[accurate,mcp,dev,bench]'
	touch $@
