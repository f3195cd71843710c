# Word links.

aligner = $(if $(filter characters,$(PREPARE)),characters align,align-words --no-segment --threshold $(LINK_THRESHOLD))
align_here = $(call mt,$(aligner)) $(threads) $(ALIGN_FLAGS) $(clean) $(save)
align_in_jobs = $(call in_jobs,links,$(call mt,$(aligner)) --save $(job_folder)/aligner \
	$(ALIGN_FLAGS),$(clean),$@)

align: model/links
model/links: $(clean) $(call stamp,align,$(aligner) $(ALIGN_FLAGS))
	$(start)
	@test -s $< || { echo 'cleaning left no pairs; see DROP and clean/dropped.tsv' >&2; false; }
	$(if $(and $(sharded),$(filter align-words,$(aligner))),$(align_in_jobs),$(align_here))
