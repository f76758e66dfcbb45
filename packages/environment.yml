name: millrace-packages
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - rattler-build
  - patchelf
