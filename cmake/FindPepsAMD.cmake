# SuiteSparse's AMD ordering. Releases before 7 ship no CMake package.
find_path(PepsAMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse)
find_library(PepsAMD_LIBRARY amd)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PepsAMD REQUIRED_VARS PepsAMD_LIBRARY PepsAMD_INCLUDE_DIR
                                  REASON_FAILURE_MESSAGE "Install SuiteSparse (libsuitesparse-dev on Debian).")

if(PepsAMD_FOUND AND NOT TARGET PepsAMD::AMD)
  add_library(PepsAMD::AMD UNKNOWN IMPORTED)
  set_target_properties(PepsAMD::AMD PROPERTIES IMPORTED_LOCATION ${PepsAMD_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${PepsAMD_INCLUDE_DIR})
endif()
