# The headers need only the standard library, but programs must link what irlens itself links.
include(${CMAKE_CURRENT_LIST_DIR}/archives.cmake)
if(irlens_missing_archives)
  list(JOIN irlens_missing_archives " " irlens_missing_names)
  set(irlens_FOUND FALSE)
  set(irlens_NOT_FOUND_MESSAGE
    "Some libraries are missing. On Debian or Ubuntu: apt-get install ${irlens_missing_names}")
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/irlens-targets.cmake)
