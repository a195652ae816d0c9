subdir('recorder')
subdir('trace')
subdir('analysis')
subdir('export')
subdir('viewer')

foreach name, parts : unit_tests
  test(name,
    executable('test-' + name, parts[0], 'construct.c', dependencies: [trace_dep, parts[1]]),
    protocol: 'tap', args: '--tap', timeout: 300)
endforeach
