unit_tests += {'classic': [files('classic.c'), []]}
unit_tests += {'symbols': [files('symbols.c'), cc.find_library('dl', required: false)]}
unit_tests += {'encoding': [files('encoding.c'), []]}
unit_tests += {'reading': [files('reading.c', 'random_lane.c'), []]}
unit_tests += {'damage': [files('damage.c', 'random_lane.c'), []]}
unit_tests += {'runs': [files('runs.c'), []]}
unit_tests += {'secrets': [files('secrets.c'), []]}
unit_tests += {'holds': [files('holds.c', '../thinning.c'), []]}
