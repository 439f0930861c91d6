# ./run fetches a package from this list only when a part needs it and the machine has no suitable copy.
name: remat
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Newer conda-forge builds ship a Binaryen that is too old for an optimised link.
  - emscripten=3.1.58
  - nodejs=22
  - python=3.12
  - cmake>=3.25
  - ninja
  - ccache
  - clang-format=19
  - clang-tools=19
  - cli11>=2.6
  - nlohmann_json
  - zlib
  - gtest
  - benchmark
  - actionlint
  - mkdocs
  - graphviz
  - patchelf
