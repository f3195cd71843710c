# WORK/report.html.

all: report
report: report.html

report.html: system/system.json $(if $(filter test,$(sets)),test/score.txt) \
		$(call stamp,report,$(REPORT_FLAGS) $(sets))
	$(call mt,report) $(threads) $(allow_tokenizer) $(chrf_first) $(REPORT_FLAGS) . $(save)
