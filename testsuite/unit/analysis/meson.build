unit_tests += {'matching': [files('matching.c'), analysis_dep]}
unit_tests += {'summary': [files('summary.c'), analysis_dep]}
unit_tests += {'verdict': [files('verdict.c'), analysis_dep]}
