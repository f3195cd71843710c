# The target factor: a tag for each word, from the user's tagger or from induced classes.

classes = $(if $(TAGGER),,$(if $(filter-out 0,$(CLASSES)),model/classes.tsv))
tagger = $(if $(classes),$(call mt,classes apply) $(classes),$(TAGGER))
tagging = $(classes) $(call stamp,tagger,$(classes) $(TAGGER))

model/classes.tsv: $(clean) $(call stamp,classes,$(CLASSES))
	$(start)
	$(call mt,classes learn) -n $(CLASSES) clean/train.$(TGT) $(save)

model/factored.txt: clean/train.$(TGT) $(clean) $(tagging)
	$(start)
	$(if $(classes),$(tagger) --factored $<,($(tagger)) < $< | $(call mt,classes join) $< -) $(save)
