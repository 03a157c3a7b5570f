# Graphviz's reader of DOT. Debian ships no CMake package for it.
include(${CMAKE_CURRENT_LIST_DIR}/PepsFindLibrary.cmake)
peps_find_library(PepsCgraph cgraph cgraph.h graphviz cgraph "Install Graphviz (libgraphviz-dev on Debian).")
