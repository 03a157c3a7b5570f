add_executable(peps_bench_product product.cpp)
# The baseline is tuned to the machine; the library is not.
set_source_files_properties(product.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
target_link_libraries(peps_bench_product PRIVATE peps Boost::headers TBB::tbb fmt::fmt)
