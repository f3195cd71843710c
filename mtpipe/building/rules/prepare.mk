# Tokenising, truecasing and cleaning.

texts = $(call both,train $(filter dev,$(sets))) $(if $(MONO),$(if $(back),,mono.$(TGT)))
prepared = $(addprefix prepared/,$(texts))
clean = clean/train.$(SRC) clean/train.$(TGT)
# In the C locale, wc -w would not count words of other scripts.
count_words = $$(LC_ALL=C awk '{ n += NF } END { printf "%.0f", n }' clean/train.$(SRC))
prepare: $(prepared) $(clean)

ifeq ($(PREPARE),none)
read = cat $< $(save)
else ifeq ($(PREPARE),characters)
read = $(call mt,characters split) $< $(save)
else
read = $(call by_line,$(call mt,tokenize) -l $(language) --normalize \
	$(TOKENIZE.$(language)) $(if $(filter lower,$(CASE)),--lowercase))
endif

neural = $(filter neural hybrid,$(RECIPE))
pieces = $(if $(neural),,$(filter-out 0,$(SUBWORDS)))
cased = $(if $(pieces),words,prepared)

ifeq ($(PREPARE) $(CASE),standard true)
read_into = tokenized
truecasers = prepared/truecase.$(SRC)

$(addprefix $(cased)/,$(texts)): $(cased)/%: tokenized/%
	$(start)
	$(call mt,truecase apply) -l $(language) $(threads) prepared/truecase.$(language) $< $(save)
$(addprefix $(cased)/,$(filter %.$(SRC),$(texts))): prepared/truecase.$(SRC)
$(addprefix $(cased)/,$(filter %.$(TGT),$(texts))): prepared/truecase.$(TGT)

# A network of ours as BASE goes on reading the case that it knows.
prepared/truecase.$(SRC) prepared/truecase.$(TGT): prepared/truecase.%: tokenized/train.%
	$(start)
	$(if $(and $(OWN_BASE),$(wildcard model/base/$(@F))),cat model/base/$(@F), \
		$(call mt,truecase learn) --guess -l $* $<) $(save)
else
read_into = $(cased)
endif

$(addprefix $(read_into)/,$(texts)): $(read_into)/%: texts/% \
		$(call stamp,prepare,normalize $(PREPARE) $(CASE) $(pieces) $(SRC_TOKENIZER:%=s%) $(TGT_TOKENIZER))
	$(start)
	$(read)

# How the target language spaces its marks and writes its quotations.
typography = $(if $(filter standard,$(PREPARE)),prepared/typography.$(TGT))
prepared/typography.$(TGT): texts/train.$(TGT) prepared/train.$(TGT)
	$(call mt,make-step typography) $< $(save)

# Pieces of words for a phrase-based model. A neural model makes its own.
ifneq ($(pieces),)
$(prepared): prepared/%: words/% prepared/subwords.model
	$(start)
	$(call mt,subword apply) $(threads) prepared/subwords.model $< $(save)

prepared/subwords.model: $(call both,words/train)
	$(start)
	$(call mt,subword learn) -n $(pieces) $^ $(save)
endif

clean_flags = --min-words $(MIN_WORDS) --max-words $(MAX_WORDS) --ratio $(RATIO) \
	$(addprefix --,$(sort $(filter-out overlap,$(DROP)))) $(boundaries) $(CLEAN_FLAGS)
clean_one = $(call mt,clean) $(threads) --dropped clean/dropped.tsv $(clean_flags) $(call both,prepared/$*) $(clean)
clean_each = $(call mt,make-step clean) '$(COUNTS)' -- $(threads) $(clean_flags)

$(clean): $(call stamp,clean,$(SRC) $(TGT) $(clean_flags) $(COUNTS))
clean/%.$(SRC) clean/%.$(TGT): prepared/%.$(SRC) prepared/%.$(TGT)
	$(start)
	$(if $(SEVERAL),$(clean_each),$(clean_one))
