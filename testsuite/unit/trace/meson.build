unit_tests += {'classic': [files('classic.c'), []]}
unit_tests += {'symbols': [files('symbols.c'), cc.find_library('dl', required: false)]}
