# The model's moses.ini, with its initial weights and then with tuned ones.

model/moses.ini: $(call stamp,ini,$(SUM.ini))
	$(start)
	$(call mt,make-step ini) $(save)

models = $(compiled_tables) $(lms) $(source_words)
dev = prepared/dev.$(SRC) prepared/dev.$(TGT)
tuner = --method $(TUNER) --seed $(SEED) $(if $(filter standard,$(PREPARE)),-l $(TGT))
tune_flags = $(tuner) $(TUNE_FLAGS)

tune: model/tuned.ini
model/tuned.ini: model/moses.ini $(models) $(dev) $(call stamp,tune,$(tune_flags))
	@rm -f model/tuning.tsv
	$(call if_none,dev,cat $<) $(call mt,tune) $(threads) $(tune_flags) --curve model/tuning.tsv \
		-f $< $(dev) $(save)
