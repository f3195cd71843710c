# The phrase and reordering tables.

tables = $(basename $(filter %-table.gz,$(MODELS)))
text_tables = $(tables:%=model/%.gz)
compiled_tables = $(tables:%=model/%.bin)
table_text = clean/train.$(SRC) $(if $(tagger),model/factored.txt,clean/train.$(TGT))
phrases_flags = --max-length $(PHRASE_LENGTH) --smoothing $(SMOOTHING) \
	--reordering $(REORDERING) $(PHRASES_FLAGS)
phrases = $(call mt,phrases) $(memory) $(phrases_flags)
phrases_here = $(phrases) $(threads) $(table_text) $< -o model
phrases_in_jobs = $(call in_jobs,phrases,$(phrases),$(table_text) $<,$(text_tables))

phrases: $(text_tables)
$(text_tables): $(table_text) $(call stamp,phrases,$(phrases_flags) $(table_text))
$(addprefix %/,$(tables:=.gz)): %/links
	$(start)
	$(if $(sharded),$(phrases_in_jobs),$(phrases_here))

source_words = $(addprefix model/,$(filter source-words,$(MODELS)))
model/source-words: $(clean)
	$(start)
	export LC_ALL=C; tr ' \t' '\n\n' < $< | sort | uniq -c $(save)

# The decoder takes X.bin in place of the X.gz beside it. It does not depend on the other models.
$(addprefix %/,$(tables:=.bin)): $(text_tables) | model/moses.ini $(lms) $(source_words)
	@rm -rf $(compiled_tables) model/compiled.tmp
	$(call mt,compile) $(threads) model/moses.ini model/compiled.tmp
	@mv $(tables:%=model/compiled.tmp/%.bin) model && rm -r model/compiled.tmp
