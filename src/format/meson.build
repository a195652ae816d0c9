format_sources = files(
  'ancestry.c',
  'anchors.c',
  'block.c',
  'chunks.c',
  'codec.c',
  'counter.c',
  'crc32.c',
  'launcher.c',
  'live.c',
  'members.c',
  'records.c',
  'secrets.c',
  'samples.c',
  'settings.c',
  'slices.c',
  'surroundings.c',
  'tally.c',
)

# Without zstd's library, which the recorder links in a way of its own.
format_library = static_library('format', format_sources,
  include_directories: src_include,
  dependencies: [threads_dep, zstd_dep.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  pic: true)

format_dep = declare_dependency(
  link_with: format_library,
  include_directories: src_include,
  dependencies: [threads_dep, zstd_dep])
