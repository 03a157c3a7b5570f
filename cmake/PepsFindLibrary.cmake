include(FindPackageHandleStandardArgs)

# For a find module whose library ships no CMake package. Defines the imported target PACKAGE::NAME.
macro(peps_find_library package name header header_folder library remedy)
  find_path(${package}_INCLUDE_DIR ${header} PATH_SUFFIXES ${header_folder})
  find_library(${package}_LIBRARY ${library})
  find_package_handle_standard_args(${package} REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR
                                    REASON_FAILURE_MESSAGE "${remedy}")
  if(${package}_FOUND AND NOT TARGET ${package}::${name})
    add_library(${package}::${name} UNKNOWN IMPORTED)
    set_target_properties(${package}::${name} PROPERTIES IMPORTED_LOCATION ${${package}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${${package}_INCLUDE_DIR})
  endif()
endmacro()
