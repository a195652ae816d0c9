if has_viewer
  foreach area : ['picture', 'zooming', 'hues', 'outliers', 'picking', 'view', 'rows', 'lanes',
                  'pane', 'app']
    unit_tests += {'viewer-' + area: [files(area + '.c', 'indexed.c'), viewer_dep]}
  endforeach
  unit_tests += {'viewer-dropped': [files('dropped.c', 'indexed.c', '../thinning.c'), viewer_dep]}
endif
