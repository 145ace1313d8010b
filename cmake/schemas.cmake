# Generated FlatBuffers headers work only with the version of flatc that made them.
set(irlens_schema_headers ${PROJECT_BINARY_DIR}/schemas)
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.fbs)
set(headers)
foreach(schema ${schemas})
  get_filename_component(name ${schema} NAME_WE)
  list(APPEND headers ${irlens_schema_headers}/${name}_generated.h)
  add_custom_command(
    OUTPUT ${irlens_schema_headers}/${name}_generated.h
    COMMAND ${IRLENS_FLATC} --cpp --scoped-enums --reflect-names -o ${irlens_schema_headers} ${schema}
    DEPENDS ${schemas})
endforeach()
add_custom_target(irlens_schemas DEPENDS ${headers})
