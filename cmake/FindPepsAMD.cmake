# SuiteSparse's AMD ordering. Releases before 7 ship no CMake package.
include(${CMAKE_CURRENT_LIST_DIR}/PepsFindLibrary.cmake)
peps_find_library(PepsAMD AMD amd.h suitesparse amd "Install SuiteSparse (libsuitesparse-dev on Debian).")
