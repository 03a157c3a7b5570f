peps_need(GTest libgtest-dev)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(peps_tests ${test_sources})
target_compile_definitions(peps_tests PRIVATE PEPS_MODELS="${PROJECT_SOURCE_DIR}/models")
target_compile_options(peps_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(peps_tests PRIVATE peps Boost::headers TBB::tbb fmt::fmt hwy::hwy GTest::gtest_main)
gtest_discover_tests(peps_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# Every build compiles the fuzz target, and `scripts/fuzz` links it.
add_library(peps_fuzz_target OBJECT fuzz/readers.cpp)
target_link_libraries(peps_fuzz_target PUBLIC peps)
if(PEPS_SANITIZERS MATCHES fuzzer-no-link)
  add_executable(peps_fuzz)
  target_link_libraries(peps_fuzz PRIVATE peps_fuzz_target -fsanitize=fuzzer)
endif()
