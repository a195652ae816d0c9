export_sources = files(
  'csv.c',
  'database.c',
  'details.c',
  'export.c',
  'job.c',
  'lanes.c',
  'perfetto.c',
  'perfetto_events.c',
  'perfetto_flows.c',
  'perfetto_size.c',
  'rows.c',
  'slices.c',
  'sqlite.c',
  'stack_rows.c',
  'stream.c',
  'survey.c',
)
export_needs = [analysis_dep, json_dep, dependency('sqlite3', version: '>=3.18'),
  dependency('zlib', version: '>=1.2.9')]

otf2_dep = dependency('otf2', version: '>=3.0', required: get_option('otf2'), include_type: 'system')
if otf2_dep.found()
  export_sources += files('otf2.c', 'otf2_definitions.c', 'otf2_events.c', 'otf2_files.c',
    'otf2_mpi.c')
  export_needs += otf2_dep
endif

export_dep = declare_dependency(
  link_with: static_library('export', export_sources,
    c_args: otf2_dep.found() ? '-DHAVE_OTF2' : [],
    dependencies: export_needs),
  dependencies: export_needs)
