# The libraries and tools that build peps, from conda-forge. scripts/conda adds a compiler.
name: peps
channels:
  - conda-forge
dependencies:
  - cli11
  - cmake
  - eigen
  - fast_float
  - fmt
  - graphviz
  - libboost-devel
  - libhwy
  - ninja
  - nlohmann_json
  - pugixml
  - suitesparse
  - tbb-devel
  - tomlplusplus
  - zlib
