html_sources = files(
  'classes.c',
  'curve.c',
  'diff.c',
  'finding.c',
  'flame.c',
  'html.c',
  'items.c',
  'origin.c',
  'report.c',
  'scale.c',
  'source.c',
  'table.c',
  'timeline.c',
)

# The style sheet and the scripts, as C strings.
assets = configuration_data()
foreach name, paths : {
  'PAGE_STYLE': ['page.css'],
  'PAGE_SCRIPT': ['page.js', 'tables.js', 'flame.js', 'timeline.js'],
}
  text = ''
  foreach path : paths
    text += import('fs').read('assets' / path)
  endforeach
  foreach plain, escaped : {'\\': '\\\\', '"': '\\"', '?': '\\?', '\n': '\\n'}
    text = text.replace(plain, escaped)
  endforeach
  assets.set(name, '"' + text + '"')
endforeach
html_sources += configure_file(output: 'assets.h', configuration: assets)
