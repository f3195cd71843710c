# One step of pipeline.mk as SHARDS jobs, each started through LAUNCHER.
#
# pipeline.mk gives the COMMAND that it would have run, the TEXTS that this reads, the RESULTS, all
# that they NEED, and a KIND:
#   lines    the texts are cut into pieces, and each job runs COMMAND on its own
#   links    the same, once COMMAND has trained its model here
#   phrases  COMMAND indexes the texts here, three rounds of jobs follow, and it joins their parts
#            in the folder that RESULTS names
#
# Finished jobs are kept in FOLDER until their results are joined, so a rerun starts only the rest.

SHELL = bash -e -o pipefail
.SUFFIXES:

# Or srun would answer Ctrl-C with a status line, and go on.
launcher = $(if $(filter srun,$(LAUNCHER)),$(patsubst srun,srun --quit-on-interrupt,$(LAUNCHER)),$(LAUNCHER))

quote = '$(subst ','\'',$(1))'
numbers := $(shell seq $(SHARDS))
jobs = $(foreach round,$(1),$(numbers:%=$(FOLDER)/$(round).%))
done = $(addsuffix /done,$(call jobs,$(1)))
ready = $(FOLDER)/ready-for-$(SHARDS)

ifeq ($(KIND),phrases)
rounds = extract count score
prepare = $(COMMAND) $(TEXTS) --save-index -o $(FOLDER)
job = $(COMMAND) $(TEXTS) --job $(basename $*) $(number) $(SHARDS) $(FOLDER) -o $$out
join_parts = $(COMMAND) $(TEXTS) --job join 1 $(SHARDS) $(FOLDER) -o $(RESULTS)
else
rounds = piece
training = $(if $(filter links,$(KIND)),$(COMMAND) $(THREADS:%=--threads %) --only train $(TEXTS))
prepare = $(PYTHON) -P -m mtpipe mt-make-step cut $(SHARDS) $(FOLDER) $(TEXTS)
job = $(COMMAND) $(if $(training),--only apply) $(addprefix $(FOLDER)/$(number).,$(notdir $(TEXTS))) \
	> $$out/$(notdir $(RESULTS))
join_parts = @cat $(^:%/done=%/$(notdir $(RESULTS))) > $(RESULTS).tmp && mv $(RESULTS).tmp $(RESULTS)
endif

.PHONY: join
join: $(call done,$(lastword $(rounds)))
	$(join_parts)
	@rm $(ready) && rm -rf $(FOLDER)

$(ready): $(NEED)
	@rm -rf $@ $(FOLDER) $(MTPIPE_USAGE) && mkdir -p $(FOLDER)
	$(training)
	$(prepare)
	@touch $@

$(call done,$(rounds)): $(ready)
$(call done,count): $(call done,extract)
$(call done,score): $(call done,count)

# A job is a script, which suits every launcher. It writes in a folder of its own, and only make
# gives that its name. So a job that outlives its build can do no harm to the next one.
number = $(subst .,,$(suffix $*))
script = '\#!/usr/bin/env bash' 'set -e -o pipefail' "cd $$(printf %q "$$PWD")" "out=$$out" \
	"export MTPIPE_FOLDER=$$(printf %q "$$MTPIPE_FOLDER")" \
	'export MTPIPE_CORES=$(THREADS) MTPIPE_USAGE=$(MTPIPE_USAGE)/$*' $(call quote,$(job)) \
	'touch $$out/done'
too_soon = LAUNCHER returned before its job was done; give one that waits, such as sbatch --wait

$(call done,$(rounds)): $(FOLDER)/%/done:
	@out=$(@D).$$$$-$$RANDOM.tmp; script=$$PWD/$$out/$(notdir $(FOLDER)).$*; \
	mkdir $$out; printf '%s\n' $(script) > "$$script"; chmod +x "$$script"; \
	$(launcher) "$$script" < /dev/null; \
	test -e $$out/done || { echo '$(too_soon)' >&2; false; }; \
	rm -rf $@ $(@D); touch $$out/done; mv $$out $(@D)
