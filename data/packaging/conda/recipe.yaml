# rattler-build build --recipe data/packaging/conda -c conda-forge
package:
  name: omptlog
  version: 1.1.0

source:
  path: ../../..

build:
  script:
    - meson setup _build --prefix "$PREFIX" --libdir lib -Ddebug=false -Dtests=false -Dviewer=enabled -Dotf2=disabled
    - meson install -C _build --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - meson
    - ninja
    - pkg-config
  host:
    - bzip2
    - elfutils
    - expat
    - fontconfig
    - glib
    - json-c
    - liblzma-devel
    - libpng
    - libsqlite
    - libunwind
    - llvm-openmp
    - sdl2
    - sdl2_ttf >=2.20
    - zlib
    - zstd
    - zstd-static
  run:
    - fonts-conda-forge
    - libunwind
  ignore_run_exports:
    # Only its header is used. Installing omptlog must not change the environment's OpenMP runtime.
    from_package:
      - llvm-openmp

tests:
  - script:
      - omptlog --version
      - tlogview --help

about:
  summary: Traces an OpenMP program, and says which line loses time and why
  license: MIT
  license_file: LICENSE
