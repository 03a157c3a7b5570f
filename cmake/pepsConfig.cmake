include(CMakeFindDependencyMacro)
find_dependency(TBB)
find_dependency(hwy)
find_dependency(fmt)
find_dependency(pugixml)
find_dependency(ZLIB)
find_dependency(tomlplusplus)

list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(PepsAMD)
find_dependency(PepsCgraph)
list(POP_FRONT CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/pepsTargets.cmake)
