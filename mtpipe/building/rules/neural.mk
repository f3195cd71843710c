# The rules of RECIPE=neural and RECIPE=hybrid.

#### The network's text. A side that has a tagger is written as word|factor.

target_factors = $(if $(neural),$(if $(TAGGER),--target-factors 1))
source_factors = $(if $(SOURCE_TAGGER),--source-factors \
	$$(LC_ALL=C awk 'NF { print split($$1, tags, "[|]"); exit }' tags/train.$(SRC)))
# $(call network_source,SET,PLAIN FOLDER)
network_source = $(if $(SOURCE_TAGGER),model/factored-,$(2)/)$(1).$(SRC)
network_train = $(call network_source,train,clean) $(if $(target_factors),model/factored.txt,clean/train.$(TGT))
network_dev = $(call network_source,dev,prepared) $(if $(target_factors),model/factored-,prepared/)dev.$(TGT)

model/factored-train.$(SRC): clean/train.$(SRC) tags/train.$(SRC)
model/factored-dev.$(SRC): prepared/dev.$(SRC) tags/dev.$(SRC)
model/factored-train.$(SRC) model/factored-dev.$(SRC):
	$(start)
	LC_ALL=C awk '{ getline line < "$(filter tags/%,$^)"; split(line, tags); for (i = 1; i <= NF; i++) $$i = $$i "|" tags[i] } 1' \
		$(filter-out tags/%,$^) $(save)

# Only its words are scored, so its tags stay empty.
model/factored-dev.$(TGT): prepared/dev.$(TGT)
	$(start)
	LC_ALL=C sed -E 's/[^[:blank:]]+/&|/g' $< $(save)

#### The network. Its folder outlives a killed build, and training goes on from there.

neural_flags = $(if $(OWN_BASE),--base model/base/neural,--architecture $(ARCHITECTURE) --subwords $(SUBWORDS)) \
	--seed $(SEED) $(if $(boundaries),--context) $(NEURAL_FLAGS)
neural_dev = $(if $(filter dev,$(sets)),$(network_dev))
# A held-out set is empty if TRAIN is tiny.
dev_flags = $(if $(neural_dev),$$(! test -s prepared/dev.$(SRC) || echo $(addprefix --dev=,$(neural_dev))))

model/neural.done: $(network_train) $(neural_dev) \
		$(call stamp,neural,$(neural_flags) $(neural_dev) $(filter-out $(clean),$(network_train)))
	$(start)
	$(call mt,neural train) $(threads) $(neural_flags) $(source_factors) $(target_factors) \
		$(network_train) $(dev_flags) --replace -o model/neural
	@touch $@

model/exported.done: model/neural.done $(call stamp,export,$(SHORTLIST))
	$(start)
	$(call mt,neural export) $(threads) model/neural $(if $(filter yes,$(SHORTLIST)),$(firstword $(network_train)) clean/train.$(TGT)) \
		-o model/exported
	@touch $@

#### A hybrid's weights

model/dev.list: model/tuned.ini model/neural.done $(call stamp,candidates,$(N_BEST))
	$(start)
	$(call mt,make-step candidates) $(threads) $< $(models) model/neural $(save)

model/rerank.weights: model/dev.list
	$(start)
	$(call if_none,dev,echo 'Total= 1') $(call mt,tune) $(threads) $(tuner) \
		--rerank $< prepared/dev.$(TGT) $(save)
