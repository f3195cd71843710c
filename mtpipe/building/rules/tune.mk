# The model's moses.ini, with its initial weights and then with tuned ones.

# A large corpus has little need of a lexicon, which would slow its system's start. It stays empty.
lexicon = $(addprefix model/,$(filter lexicon.tsv,$(MODELS)))
small_words = 250000
model/lexicon.tsv: model/links $(table_text) $(call stamp,lexicon,$(LEXICON) $(table_text))
	$(start)
	if $(if $(filter yes,$(LEXICON)),true,test $(count_words) -le $(small_words)); then \
		$(call mt,links lexicon) --no-segment --unlinked $(table_text) $<; fi $(save)

model/moses.ini: $(lexicon) $(call stamp,ini,$(SUM.ini))
	$(start)
	$(call mt,make-step ini) $(save)

models = $(compiled_tables) $(lemma_table) $(lms) $(source_words) $(lexicon)
dev = $(decoder_dev) prepared/dev.$(TGT)
auto_metric = $(if $(lexicon),$$(test -s $(lexicon) && echo both || echo bleu),bleu)
tuner = --metric $(if $(filter auto,$(METRIC)),$(auto_metric),$(METRIC)) \
	--method $(TUNER) --seed $(SEED) $(if $(filter standard,$(PREPARE)),-l $(TGT))
tune_flags = $(tuner) $(TUNE_FLAGS)

tune: model/tuned.ini
model/tuned.ini: model/moses.ini $(models) $(dev) $(call stamp,tune,$(tune_flags))
	@rm -f model/tuning.tsv
	$(call if_none,dev,cat $<) $(call mt,tune) $(threads) $(tune_flags) --curve model/tuning.tsv \
		-f $< $(dev) $(save)
