include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/peps)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/peps)

install(TARGETS peps_cli)
install(TARGETS peps EXPORT pepsTargets)

# Installs a header and all that it reaches. Sources include from the root of the checkout, and these from `peps/`.
function(peps_install_header source name)
  get_property(installed GLOBAL PROPERTY peps_headers)
  if(name IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY peps_headers ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "#include \"[^\"]+" includes "${text}")
  string(REPLACE "#include \"" "#include \"peps/" text "${text}")
  file(WRITE ${PROJECT_BINARY_DIR}/installed/peps/${name} "${text}")
  get_filename_component(folder ${name} DIRECTORY)
  install(FILES ${PROJECT_BINARY_DIR}/installed/peps/${name} DESTINATION ${headers}/${folder})
  foreach(included IN LISTS includes)
    string(REPLACE "#include \"" "" included "${included}")
    peps_install_header(${included} ${included})
  endforeach()
endfunction()
file(GLOB entry_points CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/peps include/peps/*.hpp)
foreach(name IN LISTS entry_points)
  peps_install_header(include/peps/${name} ${name})
endforeach()

install(EXPORT pepsTargets NAMESPACE peps:: DESTINATION ${package})
write_basic_package_version_file(pepsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/pepsConfig.cmake cmake/FindPepsAMD.cmake cmake/FindPepsCgraph.cmake cmake/PepsFindLibrary.cmake
              ${PROJECT_BINARY_DIR}/pepsConfigVersion.cmake
        DESTINATION ${package})
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/peps)
