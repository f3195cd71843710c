# The phrase and reordering tables: one compact file, or Moses's texts and their compiled forms.

tables = phrase-table $(if $(filter-out none,$(REORDERING)),reordering-table)
text_tables = $(tables:%=model/%.gz)
table_text = clean/train.$(SRC) $(if $(tagger),model/factored.txt,clean/train.$(TGT))
phrases_flags = --max-length $(PHRASE_LENGTH) --smoothing $(SMOOTHING) \
	--reordering $(REORDERING) $(pair_mixture) $(PHRASES_FLAGS)
compact_flags = --compact $(COMPACT_TOP:%=--top %) $(phrases_flags)
phrases = $(call mt,phrases) $(memory) $(1)
phrases_here = $(phrases) $(threads) $(table_text) $< -o model
phrases_in_jobs = $(call in_jobs,phrases,$(phrases),$(table_text) $<,model)
build_tables = $(if $(sharded),$(phrases_in_jobs),$(phrases_here))

phrases: $(text_tables)
$(text_tables): $(table_text) $(pair_weights) $(call stamp,phrases,$(phrases_flags) $(table_text))
$(addprefix %/,$(tables:=.gz)): %/links
	$(start)
	$(call build_tables,$(phrases_flags))

source_words = $(addprefix model/,$(filter source-words,$(MODELS)))
model/source-words: $(clean)
	$(start)
	export LC_ALL=C; tr ' \t' '\n\n' < $< | sort | uniq -c $(save)

# Both kinds of phrase-table.bin have the same stamp, so that one never passes for the other.
ifeq ($(filter phrase-table.gz,$(MODELS)),)
compiled_tables = model/phrase-table.bin
model/phrase-table.bin: model/links $(table_text) $(pair_weights) \
		$(call stamp,binary,$(compact_flags) $(table_text))
	$(start)
	$(call build_tables,$(compact_flags))
else
# The decoder takes X.bin in place of the X.gz beside it. It does not depend on the other models.
compiled_tables = $(tables:%=model/%.bin)
$(compiled_tables): $(call stamp,binary,compiled)
$(addprefix %/,$(tables:=.bin)): $(text_tables) | model/moses.ini $(lms) $(source_words)
	@rm -rf $(compiled_tables) model/compiled.tmp
	$(call mt,compile) $(threads) model/moses.ini model/compiled.tmp
	@mv $(tables:%=model/compiled.tmp/%.bin) model && rm -r model/compiled.tmp
endif
