# `./dev package conda` builds this.
package:
  name: millrace
  version: ${{ env.get("MILLRACE_VERSION") }}

source:
  path: ..

build:
  # rattler-build would choose Make, on one core.
  script: CMAKE_GENERATOR=Ninja python -m pip install . --no-build-isolation --no-deps --verbose

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake 4.*
    - ninja 1.*
    - nodejs 22.*
  # As in the top environment.yml.
  host:
    - libarrow 25.*
    - libarrow-compute 25.*
    - libparquet 25.*
    - tbb-devel 2023.*
    - libhwy 1.4.*
    - simdjson 4.*
    - simdutf 8.*
    - libxml2-devel 2.15.*
    - fast_float 8.*
    - fmt 12.*
    - cli11 2.*
    - pcre2 10.*
    - icu 78.*
    - libarchive 3.8.*
    - openssl 3.*
    - zlib 1.3.*
    - isa-l 2.*
    - nlohmann_json 3.12.*
    - libsqlite 3.*
    - libcurl 8.*
    - cpp-httplib 0.43.*
    - tomlplusplus 3.*
    - libpq 18.*
    - unixodbc 2.3.*
    - libduckdb 1.5.1.*
    - orc 2.3.*
    - libssh2 1.*
    - aws-sdk-cpp 1.11.*
    - azure-identity-cpp 1.*
    - azure-storage-blobs-cpp 12.*
    # Those two choose its version. It is named so that the package keeps to that one.
    - azure-core-cpp
    - python 3.13.*
    - nanobind 2.*
    - scikit-build-core 1.*
    - pip
  run:
    - python

tests:
  - python:
      imports: [millrace]
  - script:
      - millrace init factory
      - millrace test factory

about:
  summary: Runs Azure Data Factory flows and pipelines, and turns nested XML and JSON into flat tables
  license: MIT
  license_file: [LICENSE, THIRD_PARTY_NOTICES.md]
