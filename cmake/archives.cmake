# The compiled libraries that irlens links, as the target irlens::archives. The installed package
# includes this file too. Static libraries are preferred, so that programs need none at run time.
set(irlens_archives)
set(irlens_missing_archives)

macro(irlens_find_archive name debian_package)
  find_library(IRLENS_LIBRARY_${name} NAMES lib${name}.a ${name} ${ARGN})
  if(IRLENS_LIBRARY_${name})
    list(APPEND irlens_archives ${IRLENS_LIBRARY_${name}})
  else()
    list(APPEND irlens_missing_archives ${debian_package})
  endif()
endmacro()

irlens_find_archive(z zlib1g-dev zlib)
irlens_find_archive(utf8proc libutf8proc-dev)

if(NOT irlens_missing_archives AND NOT TARGET irlens::archives)
  add_library(irlens::archives INTERFACE IMPORTED GLOBAL)
  target_link_libraries(irlens::archives INTERFACE ${irlens_archives} $<$<PLATFORM_ID:Linux>:pthread>)
  # A shared library can link these archives only if it hides their symbols. Hiding also keeps
  # them apart from the copies that ML frameworks bring into the same process.
  # Each gets an option of its own, since mold 1.10 never finishes parsing a list of names.
  list(TRANSFORM irlens_archives REPLACE ".*/" "LINKER:--exclude-libs=")
  target_link_options(irlens::archives INTERFACE "$<$<PLATFORM_ID:Linux>:${irlens_archives}>")
endif()
