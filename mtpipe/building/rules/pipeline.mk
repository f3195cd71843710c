# From raw parallel text to a tuned translator. `mt-make --help` lists the settings.
#
# mt-make checks the settings and inputs, then runs these rules inside the work folder, so that
# no target has a user's path in its name. For each input, such as train.de, it passes the quoted
# files as FILES.train.de and a checksum of their text as SUM.train.de. IMPORTS names
# the corpora that are not yet text, such as train2, each with its MEMORY.train2 or DOCUMENTS.train2
# and SUM.train2; NEEDS.train.de lists the files made from them. HELD names the sets to hold out.
# COMPACT_TOP is set if TABLE_LIMIT needs more translations than a compact table usually keeps.
# MODELS lists the files that moses.ini names. SUM.ini and SUM.description are checksums of the
# moses.ini and system.json that the settings call for. TOKENIZE.de is the option that gives
# mt-tokenize the user's own tokeniser, if there is one. SUM.base is BASE's checksum or name,
# and OWN_BASE is its architecture if it is a network of ours.
#
# SEVERAL is set if corpora have to be told
# apart, and MIXED if their weights are learned. COUNTS says how many times each one of TRAIN
# counts, and SUM.reverse is a checksum of the settings of the system that back-translates.
#
# Keep to GNU Make 3.81, which macOS ships: a step with several outputs is a pattern rule.

TARGETS = all prepare align phrases lm text-models tune system translate score report
.PHONY: $(TARGETS)
all:

ifndef CHECKED

MT_MAKE ?= mt-make
.PHONY: pipeline
$(TARGETS): pipeline
pipeline:
	+@$(MT_MAKE) $(filter $(TARGETS),$(MAKECMDGOALS))

else

SHELL = bash -e -o pipefail
.SUFFIXES:

# This file's folder, as `include` needs it.
empty =
rules := $(subst $(empty) ,\ ,$(strip $(MAKEFILE_LIST:pipeline.mk=)))

# Where commands record their time and memory. A step with several outputs has one name.
step = $(if $(filter clean/% imported/%,$@),$(basename $@),$(subst reordering-,phrase-,$(@:%/system.json=%)))
export MTPIPE_USAGE = stamps/usage/$(step)

mt = $(PYTHON) -P -m mtpipe mt-$(1)$(if $(QUIET), --quiet)
quote = '$(subst ','\'',$(1))'
allow_tokenizer = $(if $(SRC_TOKENIZER)$(TGT_TOKENIZER)$(SOURCE_TAGGER),--allow-tokenizer)
threads = $(if $(THREADS),--threads $(THREADS))
memory = $(if $(MEMORY),--memory $(MEMORY))
both = $(foreach name,$(1),$(name).$(SRC) $(name).$(TGT))
language = $(patsubst .%,%,$(suffix $@))

# Even after SIGKILL, a file under its own name is whole. A command that reads a pipe must end in
# $(save) too, as it cannot tell when its input was cut short. mt-make removes what is left over.
start = @mkdir -p $(@D) $(if $(sharded),,&& rm -rf $(MTPIPE_USAGE))
save = > $@.tmp && mv $@.tmp $@

# $(call in_jobs,KIND,COMMAND,TEXTS,RESULTS) hands a step to shards.mk.
sharded = $(LAUNCHER)$(filter-out 1,$(SHARDS))
in_jobs = $(if $(DRY_RUN),,+)$(MAKE) -f $(call quote,$(subst \ , ,$(rules))shards.mk) KIND=$(1) \
	COMMAND=$(call quote,$(subst $$,$$$$,$(strip $(2)))) TEXTS='$(3)' RESULTS='$(4)' NEED='$^' \
	FOLDER=$(job_folder)
job_folder = shards.tmp/$(subst /,-,$(step))

# $(call by_line,COMMAND) turns each line of the first prerequisite into one of the target.
by_line = $(if $(and $(sharded),$(filter-out dev.%,$(@F))), \
	$(call in_jobs,lines,$(1) <,$<,$@),$(strip $(1) $(threads)) < $< $(save))

# $(call stamp,STEP,TEXT) is a file that is made anew whenever TEXT or the folder's FORMAT changes.
stamp = stamps/$(1).$(firstword $(shell printf %s $(call quote,$(strip $(FORMAT) $(2))) | cksum))
stamps/%:
	@mkdir -p stamps && rm -f $(basename $@).* && touch $@

# A stage may use the variables of those before it.
stages = texts prepare corpora align factors lm phrases tune neural pretrained system test report
$(foreach stage,$(stages),$(eval include $$(rules)$(stage).mk))

endif
