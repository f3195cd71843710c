# The rules of RECIPE=pretrained. model/base is BASE as it came, and model/adapted has seen TRAIN.

base = $(call quote,$(BASE)) -s $(SRC) -t $(TGT) $(if $(PROMPT),--prompt $(call quote,$(PROMPT)))
phrase_files = $(models) $(truecasers) $(typography)
base_stamp = $(call stamp,base,$(SUM.base) $(SRC) $(TGT) $(PROMPT))
pretrained_parts = model/base.done $(if $(TRAIN),model/choice.txt)

ifeq ($(RECIPE),pretrained)

model/base.done: $(base_stamp)
	$(start)
	@rm -rf model/base
	$(if $(OWN_BASE),$(call mt,make-step own-base),$(call mt,neural convert) $(base) -o) model/base
	@touch $@

ifdef OWN_BASE

# The rules of a hybrid train it on, and tune its weight beside the phrases'.
model/neural.done prepared/truecase.$(SRC): model/base.done
model/adapted.done: model/neural.done model/rerank.weights $(if $(filter transformer,$(OWN_BASE)),model/exported.done)
	@rm -rf model/adapted && ln -s neural model/adapted && touch $@

else

shown/%.$(SRC) shown/%.$(TGT): model/base.done texts/%.$(SRC) texts/%.$(TGT) $(clean)
	$(start)
	$(call mt,make-step examples) $*

# The adapters' folder outlives a killed build, and adapting goes on from there. A model that came
# for CTranslate2 cannot learn, and is only combined with the phrases.
model/adapted.done: $(call both,shown/train shown/dev) $(call stamp,adapted,$(SEED) $(NEURAL_FLAGS))
	$(start)
	@rm -rf model/adapted
	test ! -s shown/train.$(SRC) || $(call mt,neural adapt) $(threads) $(base) --seed $(SEED) $(NEURAL_FLAGS) \
		$(call both,shown/train) $$(! test -s shown/dev.$(SRC) || echo $(addprefix --dev=,$(call both,shown/dev))) \
		--replace -o model/adapters
	test ! -s shown/train.$(SRC) || $(call mt,neural convert) $(base) --adapters model/adapters -o model/adapted
	@touch $@

endif

model/choice.txt: model/adapted.done model/tuned.ini $(phrase_files) $(call both,texts/dev)
	$(start)
	$(call mt,make-step choose) $(threads) $(phrase_files) $(save)
	$(if $(QUIET),,@cat $@ >&2)

endif
