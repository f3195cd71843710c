# The phrase and reordering tables: one compact file, or Moses's texts and their compiled forms.
# A hierarchical system also has a table of the rules that have gaps.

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

# The table of lemmas is asked only for single words, so short phrases will do.
lemma_text = tags/train.lemmas $(lastword $(table_text))
model/lemma-table.bin: model/links $(lemma_text) $(pair_weights) \
		$(call stamp,lemmas,$(compact_flags) $(lemma_text))
	$(start)
	$(call phrases,$(compact_flags) --max-length 4) $(threads) $(lemma_text) $< -o $@.tmp
	@mv $@.tmp/phrase-table.bin $@ && rm -r $@.tmp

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

ifeq ($(RECIPE),hierarchical)
# Rules that are seen once are most of the table. They pay, but a large corpus can do without them.
most_rules = $$(n=$(count_words); echo $$((n > 2000000 ? 2 * n : 4000000)))
rules_flags = --hierarchical --gaps-only --min-gap 1 --max-rules $(most_rules) \
	--smoothing $(SMOOTHING) $(if $(filter-out 0,$(TABLE_LIMIT)),--top $(or $(COMPACT_TOP),20)) \
	$(pair_mixture) $(RULES_FLAGS)
compiled_tables += model/rule-table.bin
glue = model/glue-grammar  # never changes, and comes with either form of the table
text_rules = model/rule-table.gz

phrases: $(text_rules)
model/rule-table.bin $(text_rules): model/links $(table_text) $(pair_weights) \
		$(call stamp,rules,$(rules_flags) $(table_text))
	$(start)
	$(call build_tables,$(if $(filter %.bin,$@),--compact) $(rules_flags))
endif
