# Language models: of words, of their tags, and of bilingual tokens.

lms = $(addprefix model/,$(filter %lm.bin,$(MODELS)))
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

model/bilingual-lm.arpa: model/links $(call stamp,bilingual-lm,$(BILINGUAL_LM_ORDER))
	$(call mt,links bilingual) --no-segment $(clean) $< | $(train_lm) -o $(BILINGUAL_LM_ORDER) $(save)
