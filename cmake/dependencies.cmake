# Every dependency is used as headers only, so the command needs no library of theirs at run time.
# Nothing is downloaded; all that is missing is named at once.
add_library(irlens_dependencies INTERFACE)

set(irlens_missing_packages)
macro(irlens_require_header header debian_package)
  string(MAKE_C_IDENTIFIER "IRLENS_INCLUDE_${debian_package}" variable)
  find_path(${variable} ${header})
  if(${variable})
    target_include_directories(irlens_dependencies SYSTEM INTERFACE ${${variable}})
  else()
    list(APPEND irlens_missing_packages ${debian_package})
  endif()
endmacro()

irlens_require_header(CLI/App.hpp libcli11-dev)
irlens_require_header(fmt/core.h libfmt-dev)
irlens_require_header(protozero/pbf_reader.hpp libprotozero-dev)
irlens_require_header(rapidjson/document.h rapidjson-dev)
if(IRLENS_TESTS)
  irlens_require_header(gtest/gtest.h libgtest-dev)
endif()

if(irlens_missing_packages)
  list(JOIN irlens_missing_packages " " names)
  message(FATAL_ERROR "Some headers are missing. On Debian or Ubuntu:\n  apt-get install ${names}")
endif()
