unit_tests += {'export': [files('export.c'), export_dep]}
