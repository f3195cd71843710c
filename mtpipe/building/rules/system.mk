# The system folder, and its models as text for other tools.

text-models: $(text_tables) $(text_rules) $(lms:.bin=.arpa)

weights = $(if $(filter neural,$(RECIPE)),,model/$(if $(filter yes,$(TUNE)),tuned,moses).ini)
system_files = $(if $(weights),$(models)) $(truecasers) $(typography) $(if $(pieces),prepared/subwords.model) \
	$(if $(filter moses,$(RECIPE)),$(text_tables)) $(if $(filter hybrid,$(RECIPE)),model/rerank.weights)
networks = $(if $(neural),neural) $(if $(filter neural-transformer,$(RECIPE)-$(ARCHITECTURE)),exported)

system: system/system.json
ifeq ($(RECIPE),pretrained)
system/system.json: $(pretrained_parts) $(call stamp,system,$(SUM.description) $(pretrained_parts))
	$(call mt,make-step pretrained-system) $(if $(TRAIN),$(phrase_files))
else
system/system.json: $(weights) $(system_files) $(networks:%=model/%.done) \
		$(call stamp,system,$(SUM.description) $(TUNE))
	$(call mt,make-step system) $(weights:%=--ini %) $(system_files) $(glue) $(networks:%=model/%)
endif
