name: millrace-sanitizers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22  # The sanitizers and libFuzzer
