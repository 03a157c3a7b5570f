cmake_minimum_required(VERSION 3.22)
project(peps VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Performance models of parallel systems, solved with proved error bounds")

option(PEPS_TESTS "Build the tests" OFF)
option(PEPS_BENCHMARKS "Build the benchmarks" OFF)
option(PEPS_WERROR "Treat warnings as errors" OFF)
set(PEPS_SANITIZERS "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)

find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(PepsAMD REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# The proofs count every rounding, so the compiler may not fuse a product with a sum on its own.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wno-missing-field-initializers
                    $<$<BOOL:${PEPS_WERROR}>:-Werror>)
if(PEPS_SANITIZERS)
  add_compile_options(-fsanitize=${PEPS_SANITIZERS} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PEPS_SANITIZERS})
endif()

file(GLOB library_sources CONFIGURE_DEPENDS peps/*.cpp parser/*.cpp solvers/*.cpp)
add_library(peps ${library_sources})
add_library(peps::peps ALIAS peps)
target_compile_features(peps PUBLIC cxx_std_20)
target_include_directories(peps PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(peps PRIVATE TBB::tbb hwy::hwy fmt::fmt PepsAMD::AMD $<BUILD_INTERFACE:Boost::headers>)
# Kernels hold vectors in structs, which instruction sets of unknown length do not allow.
target_compile_definitions(peps PRIVATE
                           "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|HWY_SSE4)")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(peps_cli ${cli_sources})
set_target_properties(peps_cli PROPERTIES OUTPUT_NAME peps)
target_compile_definitions(peps_cli PRIVATE PEPS_VERSION="${PROJECT_VERSION}")
target_link_libraries(peps_cli PRIVATE peps fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)

include(cmake/Install.cmake)
if(PEPS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PEPS_BENCHMARKS)
  add_subdirectory(bench)
endif()
