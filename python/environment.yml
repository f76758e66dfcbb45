name: millrace-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # The one that the module is built for, in the top environment.yml.
  # For --spark
  - pyarrow=25
  - pyspark=4.1
  - openjdk=17
  # For the tests and the benchmarks
  - polars=1
  - pandas
  - lxml
  - python-duckdb=1.5
  - pytest
