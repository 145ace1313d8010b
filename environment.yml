# Everything that building irlens needs, without root, on Linux, macOS and Windows:
#   micromamba create -f environment.yml && micromamba activate irlens
name: irlens
channels: [conda-forge]
dependencies:
  # The tests' packages do not all run on later ones. irlens itself does.
  - python=3.12
  - pip
  - git
  - cmake>=3.21
  - ninja
  - sel(unix): cxx-compiler
  - sel(linux): sysroot_linux-64=2.28
  - sel(win): gxx
  - cli11
  - fast_float
  - flatbuffers
  - fmt
  - libutf8proc
  - rapidjson
  - tomlplusplus
  - zlib
  # For PNG files and the tests.
  - librsvg
  - graphviz
  - sel(unix): gtest
