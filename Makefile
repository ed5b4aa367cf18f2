# Each target installs what it needs. Pass options with ARGS, as in `make run ARGS="--port 9000"`.

PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH):/usr/sbin

PAGE := app/somscope_app/static/index.html
PAGE_SOURCES := $(shell find frontend/src -type f ! -name schema.ts) $(wildcard frontend/*.*)
NODE_MODULES := frontend/node_modules/.package-lock.json
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
# These would tie NumPy's BLAS to one CPU model, for us and for the peers.
BENCH := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE .venv-bench/bin/python

.PHONY: run test check page tools bench bench-gpu parity

run: page
	.venv/bin/somscope serve $(ARGS)

test: .venv/dev.stamp page tools
	.venv/bin/python -m pytest $(ARGS)
	cd frontend && npm test

check: .venv/dev.stamp $(NODE_MODULES)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	cd frontend && npm run check

page: .venv/run.stamp $(PAGE)

# The programs that tests drive, from Debian's packages when they are missing.
tools:
	@missing=$$(for tool in chromium curl nginx openssl; do \
		command -v $$tool >/dev/null || echo $$tool; done); \
	[ -z "$$missing" ] || { $(APT) update && $(APT) install -y --no-install-recommends $$missing; }

bench: .venv-bench/peers.stamp
	$(BENCH) -m benchmarks $(ARGS)

bench-gpu: .venv-bench/peers.stamp
	$(BENCH) -m benchmarks --device cuda $(ARGS)

parity: .venv-bench/peers.stamp
	$(BENCH) -m benchmarks.parity $(ARGS)

# Debian's python3 leaves venv to a package of its own.
.venv/bin/pip .venv-bench/bin/pip:
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || { $(APT) update && $(APT) install -y python3-venv; }
	$(PYTHON) -m venv $(@:/bin/pip=)

.venv/run.stamp: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable ".[node]"
	touch $@

.venv/dev.stamp: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --editable ".[dev]"
	touch $@ .venv/run.stamp

.venv-bench/peers.stamp: pyproject.toml benchmarks/requirements.txt | .venv-bench/bin/pip
	.venv-bench/bin/pip install --quiet --editable . --requirement benchmarks/requirements.txt
	touch $@

$(NODE_MODULES): frontend/package-lock.json | .venv/run.stamp
	cd frontend && npm ci --no-audit --no-fund

$(PAGE): $(PAGE_SOURCES) $(NODE_MODULES)
	cd frontend && npm run build
