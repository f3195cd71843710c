# From raw parallel text to a tuned translator. `mt-make --help` lists the settings.
#
# mt-make checks the settings and inputs, then runs these rules inside the work folder, so that
# no target has a user's path in its name. For each input, such as train.de, it passes the quoted
# files as FILES.train.de and a checksum of their text as SUM.train.de. IMPORTS names
# the corpora that are not yet text, such as train2, each with its MEMORY.train2 or DOCUMENTS.train2
# and SUM.train2; NEEDS.train.de lists the files made from them. HELD names the sets to hold out.
#
# Keep to GNU Make 3.81, which macOS ships: a step with several outputs is a pattern rule.

TARGETS = all prepare align phrases lm tune system translate score report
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
package := $(subst $(empty) ,\ ,$(strip $(MAKEFILE_LIST:pipeline.mk=)))

# Where commands record their time and memory. A step with several outputs has one name.
step = $(if $(filter clean/% imported/%,$@),$(basename $@),$(subst reordering-,phrase-,$@))
export MTPIPE_USAGE = stamps/usage/$(step)

mt = $(PYTHON) -P -m mtpipe mt-$(1)$(if $(QUIET), --quiet)
quote = '$(subst ','\'',$(1))'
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
in_jobs = $(if $(DRY_RUN),,+)$(MAKE) -f $(call quote,$(subst \ , ,$(package))shards.mk) KIND=$(1) \
	COMMAND=$(call quote,$(subst $$,$$$$,$(strip $(2)))) TEXTS='$(3)' RESULTS='$(4)' NEED='$^' \
	FOLDER=$(job_folder)
job_folder = shards.tmp/$(subst /,-,$(step))

# $(call by_line,COMMAND) turns each line of the first prerequisite into one of the target.
by_line = $(if $(and $(sharded),$(filter-out dev.%,$(@F))), \
	$(call in_jobs,lines,$(1) <,$<,$@),$(strip $(1) $(threads)) < $< $(save))

# $(call stamp,STEP,TEXT) is a file that is made anew whenever TEXT changes.
stamp = stamps/$(1).$(firstword $(shell printf %s $(call quote,$(strip $(2))) | cksum))
stamps/%:
	@mkdir -p stamps && rm -f $(basename $@).* && touch $@

#### Gather every input as plain text

import_flags = -s $(SRC) -t $(TGT) --encoding $(ENCODING) $(IMPORT_FLAGS)
sentalign_flags = --split $(SRC) $(TGT) --encoding $(ENCODING) --min-score 0.5 $(SENTALIGN_FLAGS)

define import_memory
$(call mt,import) $(import_flags) $(MEMORY.$*) -o imported/$*
endef
define import_documents
$(call mt,align-docs) --encoding $(ENCODING) $(DOCUMENTS.$*) > imported/$*.pairs.tsv
@test -s imported/$*.pairs.tsv || { echo 'no documents translate each other' >&2; false; }
$(call mt,align-sentences) $(threads) $(sentalign_flags) --pairs imported/$*.pairs.tsv \
	--parallel $(call both,imported/$*)
endef

imported/%.$(SRC) imported/%.$(TGT):
	$(start)
	$(if $(MEMORY.$*),$(import_memory),$(import_documents))
$(foreach corpus,$(IMPORTS),$(eval $(call both,imported/$(corpus)): $(call stamp,$(corpus), \
	$(SUM.$(corpus)) $(if $(MEMORY.$(corpus)),$(import_flags),$(sentalign_flags)))))

given = $(if $(DEV),dev) $(if $(TEST),test)
avoided = $(if $(filter overlap,$(DROP)),$(given))
sets = $(given) $(HELD)
whole = $(if $(strip $(HELD) $(avoided)),all,train)
gathered = $(call both,$(whole) $(given)) $(if $(MONO),mono.$(TGT))
input = $(1:all.%=train.%)

$(addprefix texts/,$(gathered)):
	$(start)
	$(call mt,make-step gather) $(ENCODING) $(FILES.$(call input,$(@F))) $(save)
$(foreach text,$(gathered),$(eval texts/$(text): $(NEEDS.$(call input,$(text))) \
	$(call stamp,$(text),$(SUM.$(call input,$(text))))))

ifeq ($(whole),all)
cut = $(call both,train $(HELD))
split = $(SRC) $(TGT) $(HOLD_OUT) '$(HELD)' '$(strip $(avoided))'

# The same stamps as above, so that a file is made anew when it changes from one rule to the other.
$(addprefix texts/,$(cut)): $(foreach text,$(cut),$(call stamp,$(text),$(split)))
$(addprefix %/,$(cut)): $(addprefix %/,$(call both,all $(avoided)))
	$(call mt,make-step hold-out) $(split) $(if $(QUIET),> /dev/null,>&2)
endif

# $(call if_none,SET,COMMAND) ends a recipe with COMMAND if TRAIN was too small to give that set.
if_none = $(if $(filter $(1),$(HELD)),test -s texts/$(1).$(SRC) || { $(2) $(save); exit; };)

overlap = $(if $(strip $(given)),texts/overlap.txt)
texts/overlap.txt: $(patsubst %,texts/%.$(SRC),train $(given)) $(call stamp,overlap,$(SRC) $(given))
	$(call mt,make-step overlap) $(SRC) $(given) $(save)

#### Prepare

texts = $(call both,train $(filter dev,$(sets))) $(if $(MONO),mono.$(TGT))
prepared = $(addprefix prepared/,$(texts))
clean = clean/train.$(SRC) clean/train.$(TGT)
prepare: $(prepared) $(clean)

ifeq ($(PREPARE),none)
read = cat $< $(save)
else ifeq ($(PREPARE),characters)
read = $(call mt,characters split) $< $(save)
else
read = $(call by_line,$(call mt,tokenize) -l $(language) --plain-apostrophes \
	$(if $(filter lower,$(CASE)),--lowercase))
endif

neural = $(filter neural hybrid,$(RECIPE))
pieces = $(if $(neural),,$(filter-out 0,$(SUBWORDS)))
cased = $(if $(pieces),words,prepared)

ifeq ($(PREPARE) $(CASE),standard true)
read_into = tokenized
truecasers = prepared/truecase.$(SRC)

$(addprefix $(cased)/,$(texts)): $(cased)/%: tokenized/%
	$(start)
	$(call mt,truecase apply) $(threads) prepared/truecase.$(language) $< $(save)
$(addprefix $(cased)/,$(filter %.$(SRC),$(texts))): prepared/truecase.$(SRC)
$(addprefix $(cased)/,$(filter %.$(TGT),$(texts))): prepared/truecase.$(TGT)

prepared/truecase.$(SRC) prepared/truecase.$(TGT): prepared/truecase.%: tokenized/train.%
	$(start)
	$(call mt,truecase learn) $< $(save)
else
read_into = $(cased)
endif

$(addprefix $(read_into)/,$(texts)): $(read_into)/%: texts/% \
		$(call stamp,prepare,$(PREPARE) $(CASE) $(pieces))
	$(start)
	$(read)

clean_flags = --min-words $(MIN_WORDS) --max-words $(MAX_WORDS) --ratio $(RATIO) \
	$(addprefix --,$(sort $(filter-out overlap,$(DROP)))) $(CLEAN_FLAGS)
$(clean): $(call stamp,clean,$(SRC) $(TGT) $(clean_flags))
clean/%.$(SRC) clean/%.$(TGT): prepared/%.$(SRC) prepared/%.$(TGT)
	$(start)
	$(call mt,clean) $(threads) --dropped clean/dropped.tsv $(clean_flags) $(call both,prepared/$*) $(clean)

#### Train

aligner = $(if $(filter characters,$(PREPARE)),characters align,align-words --threshold $(LINK_THRESHOLD))
align_here = $(call mt,$(aligner)) $(threads) $(ALIGN_FLAGS) $(clean) $(save)
align_in_jobs = $(call in_jobs,links,$(call mt,$(aligner)) --save $(job_folder)/aligner \
	$(ALIGN_FLAGS),$(clean),$@)

align: model/links
model/links: $(clean) $(call stamp,align,$(aligner) $(ALIGN_FLAGS))
	$(start)
	@test -s $< || { echo 'cleaning left no pairs; see DROP and clean/dropped.tsv' >&2; false; }
	$(if $(and $(sharded),$(filter align-words,$(aligner))),$(align_in_jobs),$(align_here))

# The target factor: a tag for each word, from the user's tagger or from induced classes.
classes = $(if $(TAGGER),,$(if $(filter-out 0,$(CLASSES)),model/classes.tsv))
tagger = $(if $(classes),$(call mt,classes apply) $(classes),$(TAGGER))
tagging = $(classes) $(call stamp,tagger,$(classes) $(TAGGER))

model/classes.tsv: $(clean) $(call stamp,classes,$(CLASSES))
	$(start)
	$(call mt,classes learn) -n $(CLASSES) clean/train.$(TGT) $(save)

model/factored.txt: $(clean) $(tagging)
	$(start)
	($(tagger)) < clean/train.$(TGT) | $(call mt,classes join) clean/train.$(TGT) - $(save)

reordering = $(filter-out none,$(REORDERING))
tables = phrase-table $(if $(reordering),reordering-table)
text_tables = $(tables:%=model/%.gz)
compiled_tables = $(tables:%=model/%.bin)
table_text = clean/train.$(SRC) $(if $(tagger),model/factored.txt,clean/train.$(TGT))
phrases_flags = --max-length $(PHRASE_LENGTH) --smoothing $(SMOOTHING) \
	--reordering $(REORDERING) $(PHRASES_FLAGS)
phrases = $(call mt,phrases) $(memory) $(phrases_flags)
phrases_here = $(phrases) $(threads) $(table_text) $< -o model
phrases_in_jobs = $(call in_jobs,phrases,$(phrases),$(table_text) $<,$(text_tables))

phrases: $(text_tables)
$(text_tables): $(table_text) $(call stamp,phrases,$(phrases_flags) $(table_text))
$(addprefix %/,$(tables:=.gz)): %/links
	$(start)
	$(if $(sharded),$(phrases_in_jobs),$(phrases_here))

source_words = $(if $(filter yes,$(BACKOFF)),model/source-words)
model/source-words: $(clean)
	$(start)
	export LC_ALL=C; tr ' \t' '\n\n' < $< | sort | uniq -c $(save)

#### Language models: of words, of their tags, and of bilingual tokens

bilingual = $(filter-out 0,$(BILINGUAL_LM_ORDER))
lms = model/lm.bin $(if $(tagger),model/factor-lm.bin) $(if $(bilingual),model/bilingual-lm.bin)
train_lm = $(call mt,lm train) $(threads) $(memory)

lm: $(lms)
$(lms): %.bin: %.arpa
	$(call mt,lm compile) $(threads) $< $@

# These also learn from the sentences that cleaning drops.
lm_text = $(filter prepared/train.$(TGT) prepared/mono.$(TGT),$(prepared))
lm_flags = -o $(LM_ORDER) $(LM_FLAGS)

model/lm.arpa: $(lm_text) $(call stamp,lm,$(lm_flags) $(lm_text))
	$(start)
	$(train_lm) $(lm_flags) $(lm_text) $(save)

model/factor-lm.arpa: $(lm_text) $(tagging) $(call stamp,factor-lm,$(FACTOR_LM_ORDER) $(lm_text))
	$(start)
	cat $(lm_text) | ($(tagger)) | $(call mt,classes join) --tags-only <(cat $(lm_text)) - \
		| $(train_lm) -o $(FACTOR_LM_ORDER) $(save)

model/bilingual-lm.arpa: model/links $(call stamp,bilingual-lm,$(bilingual))
	$(call mt,links bilingual) $(clean) $< | $(train_lm) -o $(bilingual) $(save)

#### The model's description, with Moses's initial weights

factors = input-factor=0 output-factor=$(if $(tagger),$(both_factors),0)
both_factors = 0,1
ini = '[input-factors]' 0 '' '[mapping]' '0 T 0' '' '[distortion-limit]' $(DISTORTION_LIMIT) '' \
	'[feature]' UnknownWordPenalty WordPenalty PhrasePenalty \
	'PhraseDictionaryMemory name=TranslationModel0 num-features=4 $(factors) \
		table-limit=$(TABLE_LIMIT) path=phrase-table.gz' \
	$(if $(reordering),'LexicalReordering name=LexicalReordering0 num-features=6 $(factors) \
		type=$(reordering)-msd-bidirectional-fe-allff path=reordering-table.gz') \
	Distortion 'KENLM name=LM0 factor=0 order=$(LM_ORDER) path=lm.bin' \
	$(if $(tagger),'KENLM name=FactorLM0 factor=1 path=factor-lm.bin') \
	$(if $(bilingual),'KENLM name=BilingualLM0 bilingual=1 path=bilingual-lm.bin') \
	$(if $(source_words),'UnknownWordBackoff name=Backoff0 path=source-words') '' \
	'[weight]' 'UnknownWordPenalty0= 1' 'WordPenalty0= -1' 'PhrasePenalty0= 0.2' \
	'TranslationModel0= 0.2 0.2 0.2 0.2' \
	$(if $(reordering),'LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3') \
	'Distortion0= 0.3' $(if $(tagger),'LM0= 0.4' 'FactorLM0= 0.2','LM0= 0.5') \
	$(if $(bilingual),'BilingualLM0= 0.1') $(if $(source_words),'Backoff0= 0.35 0.9 -0.1 -0.15')

model/moses.ini: $(call stamp,ini,$(ini))
	$(start)
	@printf '%s\n' $(ini) $(save)

# The decoder takes X.bin in place of the X.gz beside it. It does not depend on the other models.
$(addprefix %/,$(tables:=.bin)): $(text_tables) | model/moses.ini $(lms) $(source_words)
	@rm -rf $(compiled_tables) model/compiled.tmp
	$(call mt,compile) $(threads) model/moses.ini model/compiled.tmp
	@mv $(tables:%=model/compiled.tmp/%.bin) model && rm -r model/compiled.tmp

#### Tune

models = $(compiled_tables) $(lms) $(source_words)
dev = prepared/dev.$(SRC) prepared/dev.$(TGT)
tune_flags = --method $(TUNER) --seed $(SEED) $(TUNE_FLAGS)

tune: model/tuned.ini
model/tuned.ini: model/moses.ini $(models) $(dev) $(call stamp,tune,$(tune_flags))
	@rm -f model/tuning.tsv
	$(call if_none,dev,cat $<) $(call mt,tune) $(threads) $(tune_flags) --curve model/tuning.tsv \
		-f $< $(dev) $(save)

include $(package)neural.mk

#### The system: assembled aside and then swapped in, so that it never mixes two builds

weights = $(if $(filter neural,$(RECIPE)),,model/$(if $(filter yes,$(TUNE)),tuned,moses).ini)
system_files = $(if $(weights),$(models)) $(truecasers) $(if $(pieces),prepared/subwords.model) \
	$(if $(filter moses,$(RECIPE)),$(text_tables)) $(if $(filter hybrid,$(RECIPE)),model/rerank.weights)
networks = $(if $(neural),neural) $(if $(filter neural-transformer,$(RECIPE)-$(ARCHITECTURE)),exported)
description = {"format": 1, "source": "$(SRC)", "target": "$(TGT)", \
	"prepare": "$(PREPARE)", "case": "$(CASE)", "recipe": "$(RECIPE)", \
	"subwords": $(or $(pieces),0), "n_best": $(if $(filter hybrid,$(RECIPE)),$(N_BEST),1)}

system: system/system.json
system/system.json: $(weights) $(system_files) $(networks:%=model/%.done) \
		$(call stamp,system,$(description) $(TUNE))
	@rm -rf system.tmp system.old && mkdir system.tmp
	@for file in $(system_files); do ln $$file system.tmp 2> /dev/null || cp $$file system.tmp; done
	@echo '$(description)' > system.tmp/system.json
	@$(if $(weights),sed '$(if $(filter moses,$(RECIPE)),,s/-table\.gz/-table.bin/)' $< > system.tmp/moses.ini)
	@for name in $(networks); do mkdir system.tmp/$$name; \
		cp model/$$name/*.* system.tmp/$$name; done
	@if test -e system; then mv system system.old; fi
	mv system.tmp system && rm -rf system.old

#### Test

score_flags = -m bleu -m chrf $(if $(filter none,$(PREPARE)),--tokenize none) \
	$(if $(filter lower,$(CASE)),--lowercase) $(SCORE_FLAGS)

all: system $(overlap) $(if $(filter test,$(sets)),score)
	$(if $(DRY_RUN),,$(if $(overlap),@cat $(overlap) >&2))
	$(if $(DRY_RUN),,@rm -rf shards.tmp)
translate: test/output.$(TGT)
score: test/score.txt
	$(if $(DRY_RUN),,@cat $<)

test/source.$(SRC): texts/test.$(SRC)
test/reference.$(TGT): texts/test.$(TGT)
test/source.$(SRC) test/reference.$(TGT):
	$(start)
	cat $< $(save)

test/output.$(TGT): test/source.$(SRC) system/system.json
	$(call by_line,$(call mt,translate) system)

test/score.txt: test/output.$(TGT) test/reference.$(TGT) $(call stamp,score,$(score_flags))
	$(call if_none,test,echo 'Not scored: TRAIN is too small to hold a test set out.') \
	$(call mt,score) $(score_flags) test/reference.$(TGT) < $< $(save)

include $(package)report.mk

endif
