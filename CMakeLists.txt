cmake_minimum_required(VERSION 3.22)
project(peps VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Performance models of parallel systems, solved with proved error bounds")

option(PEPS_TESTS "Build the tests" OFF)
option(PEPS_BENCHMARKS "Build the benchmarks" OFF)
option(PEPS_PYTHON "Build the Python package" OFF)
option(PEPS_UNITY "Compile the sources of each folder together" ON)
set(PEPS_SANITIZERS "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# With relative paths, every build one folder below a checkout shares its objects with the others, pip's included.
find_program(PEPS_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND PEPS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${PEPS_CCACHE})
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)

# peps_need(PACKAGE WHAT_TO_INSTALL [arguments of find_package])
macro(peps_need package remedy)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "peps needs ${package}: install ${remedy}. That is its name on Debian and Ubuntu; "
                        "the README has the packages for other systems.")
  endif()
endmacro()

peps_need(TBB libtbb-dev)
peps_need(hwy libhwy-dev)
peps_need(fmt libfmt-dev)
peps_need(Boost libboost-dev 1.74 CONFIG)
peps_need(PepsAMD libsuitesparse-dev)
peps_need(Eigen3 libeigen3-dev CONFIG)
peps_need(FastFloat libfast-float-dev CONFIG)
peps_need(pugixml libpugixml-dev)
peps_need(PepsCgraph libgraphviz-dev)
peps_need(ZLIB zlib1g-dev)
peps_need(tomlplusplus libtomlplusplus-dev)
peps_need(CLI11 libcli11-dev)
peps_need(nlohmann_json nlohmann-json3-dev)

# The proofs count every rounding, so the compiler may not fuse a product with a sum on its own.
# GCC 12 wrongly finds overlapping copies in std::string.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(PEPS_SANITIZERS)
  add_compile_options(-fsanitize=${PEPS_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PEPS_SANITIZERS})
endif()

# peps_unite(TARGET) compiles the sources of each folder as one, which takes half the time. Highway includes a kernel's
# source once for each instruction set, so those stay apart.
function(peps_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PEPS_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(REPLACE / _ group ${folder})
    file(STRINGS ${source} is_kernel REGEX "define HWY_TARGET_INCLUDE")
    if(NOT is_kernel)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS peps/*.cpp input/*.cpp parser/*.cpp solvers/*.cpp sim/*.cpp study/*.cpp)
add_library(peps ${library_sources})
add_library(peps::peps ALIAS peps)
peps_unite(peps)
# GCC limits how much inlining may grow a unit, and a whole folder would reach that limit.
target_compile_options(peps PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:--param=inline-unit-growth=100>)
target_compile_features(peps PUBLIC cxx_std_20)
target_include_directories(peps PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(peps PRIVATE TBB::tbb hwy::hwy fmt::fmt PepsAMD::AMD pugixml::pugixml tomlplusplus::tomlplusplus
                      PepsCgraph::cgraph ZLIB::ZLIB $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:Eigen3::Eigen>
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:FastFloat::fast_float>)
# Kernels hold vectors in structs, which instruction sets of unknown length do not allow.
target_compile_definitions(peps PRIVATE
                           "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|HWY_SSE4)")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(peps_cli ${cli_sources})
peps_unite(peps_cli)
# It only translates arguments and formats rows.
target_compile_options(peps_cli PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(peps_cli PROPERTIES OUTPUT_NAME peps)
target_compile_definitions(peps_cli PRIVATE PEPS_VERSION="${PROJECT_VERSION}")
target_link_libraries(peps_cli PRIVATE peps fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)

if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(PEPS_PYTHON)
  add_subdirectory(python)
endif()
if(PEPS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PEPS_BENCHMARKS)
  add_subdirectory(bench)
endif()
