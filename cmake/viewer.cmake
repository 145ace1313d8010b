# Embeds the viewer without Node.js. A page is one file, so its modules are joined into one script:
# their top-level names must differ, and each must come after those that it needs while it loads.
set(viewer ${PROJECT_SOURCE_DIR}/viewer)
file(GLOB modules CONFIGURE_DEPENDS ${viewer}/*.js)
list(REMOVE_ITEM modules ${viewer}/main.js)
list(APPEND modules ${viewer}/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${modules} ${viewer}/page.html ${viewer}/page.css)

set(script "")
foreach(module ${modules})
  file(READ ${module} source)
  string(REGEX REPLACE "\nimport [^;]*;" "" source "\n${source}")
  string(REPLACE "\nexport " "\n" source "${source}")
  string(APPEND script "${source}")
endforeach()
file(READ ${viewer}/page.html body)
file(READ ${viewer}/page.css style)
string(SHA256 script_digest "${script}")
string(SHA256 style_digest "${style}")

set(irlens_viewer_source ${PROJECT_BINARY_DIR}/viewer.cpp)
configure_file(${CMAKE_CURRENT_LIST_DIR}/viewer.cpp.in ${irlens_viewer_source} @ONLY)
