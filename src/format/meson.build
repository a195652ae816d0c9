format_sources = files(
  'block.c',
  'chunks.c',
  'codec.c',
  'crc32.c',
  'launcher.c',
  'live.c',
  'records.c',
  'settings.c',
  'tally.c',
)

format_dep = declare_dependency(
  link_with: static_library('format', format_sources,
    include_directories: src_include,
    dependencies: [threads_dep, zstd_dep],
    gnu_symbol_visibility: 'hidden',
    pic: true),
  include_directories: src_include,
  dependencies: [threads_dep, zstd_dep])
