# Language models: of words, of their tags, and of bilingual tokens.
#
# A binary is trained straight from the text. The same rule makes an ARPA file, when one is wanted.

lms = $(addprefix model/,$(filter %lm.bin,$(MODELS)))
lm_binary = $(if $(filter moses,$(RECIPE)),probing,compact)
train_lm = $(call mt,lm train) $(threads) $(memory) --format $(if $(filter %.bin,$@),$(lm_binary),arpa)

lm: $(lms) $(lms:.bin=.arpa)
$(lms): $(call stamp,lm-format,$(lm_binary))

lm_flags = -o $(LM_ORDER) $(text_mixture) $(LM_FLAGS)

model/lm.bin model/lm.arpa: $(lm_text) $(text_weights) $(call stamp,lm,$(lm_flags) $(lm_text))
	$(start)
	$(train_lm) $(lm_flags) $(lm_text) $(save)

# Most long n-grams of tags or of bilingual tokens are seen once, and translate no better than none.
pruned = -o $(1) --prune '$(wordlist 1,$(1),$(2))'
factor_lm_flags = $(call pruned,$(FACTOR_LM_ORDER),0 0 0 1) $(text_mixture)
bilingual_lm_flags = $(call pruned,$(BILINGUAL_LM_ORDER),0 0 1) $(pair_mixture)
checked_tags = $(if $(TAGGER),| $(call mt,classes join) --tags-only <(cat $(lm_text)) -)

model/factor-lm.bin model/factor-lm.arpa: $(lm_text) $(text_weights) $(tagging) \
		$(call stamp,factor-lm,$(factor_lm_flags) $(lm_text))
	$(start)
	cat $(lm_text) | ($(tagger)) $(checked_tags) | $(train_lm) $(factor_lm_flags) $(save)

model/bilingual-lm.bin model/bilingual-lm.arpa: model/links $(pair_weights) \
		$(call stamp,bilingual-lm,$(BILINGUAL_LM_ORDER) $(pair_mixture))
	$(start)
	$(call mt,links bilingual) --no-segment $(clean) model/links \
		| $(train_lm) $(bilingual_lm_flags) $(save)
