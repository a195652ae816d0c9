if has_viewer
  foreach area : ['picture', 'picking', 'view', 'rows', 'lanes', 'pane', 'app']
    unit_tests += {'viewer-' + area: [files(area + '.c', 'indexed.c'), viewer_dep]}
  endforeach
endif
