# Graphviz's reader of DOT. Debian ships no CMake package for it.
find_path(PepsCgraph_INCLUDE_DIR cgraph.h PATH_SUFFIXES graphviz)
find_library(PepsCgraph_LIBRARY cgraph)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PepsCgraph REQUIRED_VARS PepsCgraph_LIBRARY PepsCgraph_INCLUDE_DIR
                                  REASON_FAILURE_MESSAGE "Install Graphviz (libgraphviz-dev on Debian).")

if(PepsCgraph_FOUND AND NOT TARGET PepsCgraph::cgraph)
  add_library(PepsCgraph::cgraph UNKNOWN IMPORTED)
  set_target_properties(PepsCgraph::cgraph PROPERTIES IMPORTED_LOCATION ${PepsCgraph_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${PepsCgraph_INCLUDE_DIR})
endif()
