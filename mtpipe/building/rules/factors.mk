# Factors. Each target word has a tag, from the user's tagger or from induced classes.

classes = $(if $(TAGGER),,$(if $(filter-out 0,$(CLASSES)),model/classes.tsv))
tagger = $(if $(classes),$(call mt,classes apply) $(classes),$(TAGGER))
tagging = $(classes) $(call stamp,tagger,$(classes) $(TAGGER))

model/classes.tsv: $(clean) $(call stamp,classes,$(CLASSES))
	$(start)
	$(call mt,classes learn) -n $(CLASSES) clean/train.$(TGT) $(save)

model/factored.txt: clean/train.$(TGT) $(clean) $(tagging)
	$(start)
	$(if $(classes),$(tagger) --factored $<,($(tagger)) < $< | $(call mt,classes join) $< -) $(save)

# What SOURCE_TAGGER writes: a token for each source word, with bars between its tags.
tags/train.$(SRC): clean/train.$(SRC) $(clean)
tags/dev.$(SRC): prepared/dev.$(SRC)
tags/train.$(SRC) tags/dev.$(SRC): $(call stamp,source-tagger,$(SOURCE_TAGGER))
	$(start)
	$(call mt,classes tag) -l $(SRC) -- $(call quote,$(SOURCE_TAGGER)) $(filter %/$(@F),$^) $(save)

# The first of them is the lemma, which has a phrase table of its own.
lemma_table = $(addprefix model/,$(filter lemma-table.bin,$(MODELS)))
decoder_dev = $(if $(lemma_table),tags/dev.factored,prepared/dev.$(SRC))

tags/train.lemmas tags/dev.lemmas: tags/%.lemmas: tags/%.$(SRC)
	LC_ALL=C sed 's/|[^ ]*//g' $< $(save)

tags/dev.factored: prepared/dev.$(SRC) tags/dev.lemmas
	$(call mt,classes join) $^ $(save)
