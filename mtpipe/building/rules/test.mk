# Translating and scoring the test set.

chrf_first = $(if $(filter chrf,$(METRIC)),-m chrf -m bleu)
score_flags = $(or $(chrf_first),-m bleu -m chrf) $(if $(filter none,$(PREPARE)),--tokenize none,-l $(TGT)) \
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

# The report's explanations come from the same search, unless it wants none or its own number.
explained = $(if $(sharded)$(findstring --explain,$(REPORT_FLAGS)),, \
	$(filter all report,$(or $(MAKECMDGOALS),all)))
explanations = $(if $(strip $(explained)),--save-explanations test/explanations.tsv)

# Shards would cut sentences off from their contexts.
translate_test = $(call mt,translate) $(allow_tokenizer) $(explanations) system
test/output.$(TGT): test/source.$(SRC) system/system.json
	$(if $(boundaries),$(translate_test) $(threads) < $< $(save),$(call by_line,$(translate_test)))

test/score.txt: test/output.$(TGT) test/reference.$(TGT) $(call stamp,score,$(score_flags))
	@rm -f $@ && cp stamps/settings.json stamps/scored.json
	$(call if_none,test,echo 'Not scored: TRAIN is too small to hold a test set out.') \
	$(call mt,score) $(score_flags) test/reference.$(TGT) < $< $(save)
