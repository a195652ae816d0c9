executable('write-scenes',
  'causes.c', 'circumstances.c', 'delays.c', 'script.c', 'series.c', 'slips.c', 'surroundings.c', 'write.c',
  '../unit/analysis/report/scenes.c', '../unit/construct.c',
  dependencies: present_dep)
