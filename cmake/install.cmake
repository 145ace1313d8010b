include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/irlens)
install(TARGETS irlens EXPORT irlens INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS irlens_command)
install(DIRECTORY include/irlens TYPE INCLUDE)
install(EXPORT irlens NAMESPACE irlens:: FILE irlens-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(irlens-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/archives.cmake cmake/irlens-config.cmake
  ${PROJECT_BINARY_DIR}/irlens-config-version.cmake
  DESTINATION ${package_folder})
install(FILES completions/irlens.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME irlens)
install(FILES completions/_irlens DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES completions/irlens.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
