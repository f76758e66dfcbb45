name: millrace
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - cmake=4
  - ninja=1
  - ccache=4
  - mold=2
  # Libraries
  - libarrow=25
  - libarrow-compute=25
  - libparquet=25
  - tbb-devel=2023
  - libhwy=1.4
  - simdjson=4
  - simdutf=8
  - libxml2-devel=2.15
  - fast_float=8
  - fmt=12
  - cli11=2
  - pcre2=10
  - icu=78
  - libarchive=3.8
  - openssl=3
  - zlib=1.3
  - nlohmann_json=3.12
  - libsqlite=3
  - libcurl=8
  - cpp-httplib=0.43
  - tomlplusplus=3
  # Tests
  - gtest=1.18
  - minizip<4.2  # A later one overwrites gtest's files.
