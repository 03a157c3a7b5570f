add_executable(peps_bench_product product.cpp)
# The baseline is tuned to the machine; the library is not.
set_source_files_properties(product.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
target_link_libraries(peps_bench_product PRIVATE peps Boost::headers TBB::tbb fmt::fmt)

add_executable(peps_bench_line line_by_hand.cpp)
target_compile_features(peps_bench_line PRIVATE cxx_std_20)
target_compile_options(peps_bench_line PRIVATE -march=native)
