# The rules of RECIPE=neural and RECIPE=hybrid.

#### The network. Its folder outlives a killed build, and training goes on from there.

neural_flags = $(if $(OWN_BASE),--base model/base/neural,--architecture $(ARCHITECTURE) --subwords $(SUBWORDS)) \
	--seed $(SEED) $(NEURAL_FLAGS)
neural_dev = $(if $(filter dev,$(sets)),$(dev))
# A held-out set is empty if TRAIN is tiny.
dev_flags = $(if $(neural_dev),$$(! test -s prepared/dev.$(SRC) || echo $(addprefix --dev=,$(dev))))

model/neural.done: $(clean) $(neural_dev) $(call stamp,neural,$(neural_flags) $(neural_dev))
	$(start)
	$(call mt,neural train) $(threads) $(neural_flags) $(clean) $(dev_flags) --replace -o model/neural
	@touch $@

model/exported.done: model/neural.done $(call stamp,export,$(SHORTLIST))
	$(start)
	$(call mt,neural export) $(threads) model/neural $(if $(filter yes,$(SHORTLIST)),$(clean)) -o model/exported
	@touch $@

#### A hybrid's weights

model/dev.list: model/tuned.ini model/neural.done $(call stamp,n-best,$(N_BEST))
	$(start)
	$(call mt,decode) $(threads) -f $< -n-best-list - $(N_BEST) distinct < prepared/dev.$(SRC) \
		| $(call mt,neural score) $(threads) model/neural prepared/dev.$(SRC) --n-best - $(save)

model/rerank.weights: model/dev.list
	$(start)
	$(call if_none,dev,echo 'Total= 1') $(call mt,tune) $(threads) $(tuner) \
		--rerank $< prepared/dev.$(TGT) $(save)
