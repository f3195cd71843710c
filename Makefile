# Working in a checkout. The rules that build a system are in mtpipe/building/rules.

PYTHON = python3
MT_MAKE = bin/mt-make
DEMO = corpora/demo
DATA = corpora/data
PYTEST = .venv/bin/pytest --numprocesses auto --dist loadfile
KERNEL_TESTS = characters classes decoder formats lm metrics phrases sentalign tables tuning \
	wordalign test_spill.py test_vocabulary.py

.PHONY: help install demo test test-bounds bench docs
.DEFAULT_GOAL := $(if $(TRAIN)$(CONFIG),all,help)

help:
	@echo 'make demo      install into .venv, train on $(DEMO), and translate'
	@echo 'make test      install with the development tools, and run the tests'
	@echo 'make test-bounds   run the tests of compiled code with bounds checks'
	@echo 'make bench     time every command; PEERS="dir ..." names folders of other tools'
	@echo 'make install   only install'
	@echo 'make docs      regenerate docs/commands.md'
	@echo 'make SRC=de TGT=en TRAIN=p DEV=p TEST=p WORK=dir [target]'
	@echo '               build a system; bin/mt-make --help lists targets and settings'

install: .venv/installed

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.cfg | .venv/bin/pip
	.venv/bin/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	.venv/bin/pip install --quiet --editable '.[dev]'
	@touch $@

demo: install
	+$(MT_MAKE) -s SRC=de TGT=en TRAIN=$(DEMO)/train DEV=$(DEMO)/dev TEST=$(DEMO)/test WORK=work/demo
	@echo
	@paste -d '\n' $(DEMO)/test.de work/demo/test/output.en /dev/null | head -n 24
	@echo 'Open work/demo/report.html in a browser for the scores and their reasons.'
	@echo 'Try your own: echo "Wo ist der Bahnhof?" | bin/mt-translate work/demo/system'

test: .venv/installed-dev
	$(PYTEST)

# Compiled code checks no bounds, so the kernels' tests run once more with checks compiled in.
test-bounds: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(PYTEST) $(wildcard $(KERNEL_TESTS:%=tests/%))

# These use an environment that is already there, as it is.
bench docs pipeline: | $(if $(wildcard .venv/bin/mt-make),,install)

bench:
	@$(MAKE) -s -C corpora multi30k SRC=de TGT=en DATA=$(abspath $(DATA)) > /dev/null
	@.venv/bin/python -m benchmarks --data $(DATA) $(PEERS:%=--peers %) $(BENCH_OPTIONS) suite

docs:
	.venv/bin/python -m mtpipe.cli.reference > docs/commands.md.tmp
	mv docs/commands.md.tmp docs/commands.md

include mtpipe/building/rules/pipeline.mk
