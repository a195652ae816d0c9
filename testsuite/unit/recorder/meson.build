unit_tests += {'rhythm': [files('rhythm.c'),
  declare_dependency(include_directories: '../../../ompt')]}
unit_tests += {'sealing': [files('sealing.c'), []]}
