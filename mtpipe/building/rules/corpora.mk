# More than one corpus: back-translating, joining them, and learning their weights.

texts/$(whole).parts: $(call both,texts/$(whole))
	$(call mt,make-step parts) $(boundaries) TRAIN $(ENCODING) $(FILES.train.$(TGT)) $(save)
texts/mono.parts: texts/mono.$(TGT)
	$(call mt,make-step parts) MONO $(ENCODING) $(FILES.mono.$(TGT)) $(save)

ifdef SEVERAL
word_lists = $(if $(DICTIONARY),$(call both,texts/dictionary))
# The models may depend on a given TEST only if DROP says so.
answers = $(sort $(filter dev,$(sets)) $(HELD) $(avoided))
joined = $(word_lists) $(if $(back),texts/back.$(SRC) texts/mono.parts $(answers:%=texts/%.$(TGT)))

$(call both,texts/train): texts/$(whole).parts $(joined) \
	$(foreach text,$(call both,train),$(call stamp,$(text),join $(joined)))
$(call both,%/train): $(call both,%/own)
	$(call mt,make-step join) $(answers)

reverse_dev = $(if $(filter dev,$(sets)),$(call both,texts/dev))
model/reverse.done: $(call both,texts/own) $(word_lists) $(reverse_dev) \
		$(call stamp,reverse,$(SUM.reverse) $(word_lists) $(reverse_dev))
	MAKEFLAGS= MAKELEVEL= $(call mt,make-step reverse) $(if $(reverse_dev),--tuned)
	@touch $@

texts/back.$(SRC): texts/mono.$(TGT) model/reverse.done
	$(call by_line,$(call mt,translate) $(allow_tokenizer) model/reverse/system)
endif

# What the language models learn from.
lm_mono = $(filter prepared/mono.$(TGT),$(prepared))
lm_text = clean/train.$(TGT) clean/spare.$(TGT) $(lm_mono)

# Noise is looked for only in pairs of a good length.
clean/spare.$(TGT): $(clean)
	$(if $(filter --noisy,$(clean_flags)),true,$(call mt,make-step spare)) $(save)

# Learned weights, for the language models' text and for the pairs.
text_mixture = $(if $(MIXED),--mixture model/text.mixture)
pair_mixture = $(if $(and $(MIXED),$(SEVERAL)),--mixture model/pairs.mixture)
text_weights = $(if $(text_mixture),model/text.mixture model/pairs.mixture)
pair_weights = $(if $(pair_mixture),$(text_weights))

model/text.mixture model/pairs.mixture: $(lm_text) $(if $(lm_mono),texts/mono.parts) \
	prepared/dev.$(TGT) $(call stamp,mixture,$(lm_text))
%/text.mixture %/pairs.mixture:
	$(start)
	$(call mt,make-step weigh) $(threads) $(memory) $(SEVERAL:%=--several) $(if $(lm_mono),--mono)
