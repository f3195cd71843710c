# Gathering every input as plain text, and holding sets out.

# With CONTEXT, an empty line ends each document, and stands wherever a step leaves pairs out.
boundaries = $(if $(filter 1,$(CONTEXT)),--boundaries)

import_flags = -s $(SRC) -t $(TGT) --encoding $(ENCODING) $(boundaries) $(IMPORT_FLAGS)
sentalign_flags = --split $(SRC) $(TGT) --encoding $(ENCODING) --min-score 0.5 $(boundaries) \
	$(SENTALIGN_FLAGS)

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
avoided = $(if $(and $(TRAIN),$(filter overlap,$(DROP))),$(given))
sets = $(given) $(HELD)
back = $(filter yes,$(BACKTRANSLATE))
# The pairs of TRAIN that are trained on. corpora.mk may join others to them.
own = $(if $(SEVERAL),own,train)
whole = $(if $(strip $(HELD) $(avoided)),all,$(own))
gathered = $(call both,$(whole) $(given) $(if $(DICTIONARY),dictionary)) $(if $(MONO),mono.$(TGT))
input = $(1:$(whole).%=train.%)
# Mojibake must be repaired before tokenising cuts it apart.
repair = $(if $(and $(filter noisy,$(DROP)),$(filter $(whole).%,$(1))),--repair)
gather_flags = $(strip $(call repair,$(1)) $(if $(filter mono.%,$(1)),,$(boundaries)))

$(addprefix texts/,$(gathered)):
	$(start)
	$(call mt,make-step gather) $(call gather_flags,$(@F)) $(ENCODING) $(FILES.$(call input,$(@F))) $(save)
$(foreach text,$(gathered),$(eval texts/$(text): $(NEEDS.$(call input,$(text))) \
	$(call stamp,$(text),$(SUM.$(call input,$(text)))$(call gather_flags,$(text)))))

ifeq ($(whole),all)
cut = $(call both,$(own) $(HELD))
split = $(SRC) $(TGT) $(HOLD_OUT) '$(HELD)' '$(strip $(avoided))' $(boundaries)

# The same stamps as above, so that a file is made anew when it changes from one rule to the other.
$(addprefix texts/,$(cut)): $(foreach text,$(cut),$(call stamp,$(text),$(split)))
$(addprefix %/,$(cut)): $(addprefix %/,$(call both,all $(avoided)) $(SEVERAL:%=all.parts))
	$(call mt,make-step hold-out) $(SEVERAL:%=--several) $(split) $(if $(QUIET),> /dev/null,>&2)
endif

# $(call if_none,SET,COMMAND) ends a recipe with COMMAND if TRAIN was too small to give that set.
if_none = $(if $(filter $(1),$(HELD)),test -s texts/$(1).$(SRC) || { $(2) $(save); exit; };)

overlap = $(if $(and $(TRAIN),$(strip $(given))),texts/overlap.txt)
texts/overlap.txt: $(patsubst %,texts/%.$(SRC),train $(given)) $(call stamp,overlap,$(SRC) $(given))
	$(call mt,make-step overlap) $(SRC) $(given) $(save)
