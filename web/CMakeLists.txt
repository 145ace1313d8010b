# irlens.html: the command as WebAssembly, inside a page that opens dropped files.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

target_link_options(irlens_command PRIVATE
  # Linking at -O2 needs a later Binaryen than conda-forge pairs with Emscripten.
  -O1 -g0
  -sENVIRONMENT=worker -sMODULARIZE -sEXPORT_NAME=createCommand -sINVOKE_RUN=0 -sASSERTIONS=0
  -sEXPORTED_RUNTIME_METHODS=callMain,FS -lworkerfs.js
  # The page's policy allows no `eval`.
  -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=16GB -sSTACK_SIZE=8MB -sINITIAL_HEAP=32MB)

file(GLOB parts CONFIGURE_DEPENDS *.js *.css *.html *.py)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/irlens.html
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/assemble.py ${PROJECT_BINARY_DIR}
    ${script_digest} ${style_digest}
  DEPENDS irlens_command ${parts})
add_custom_target(irlens_page ALL DEPENDS ${PROJECT_BINARY_DIR}/irlens.html)
