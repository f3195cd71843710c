# WORK/report.html. pipeline.mk includes this last.

report:
