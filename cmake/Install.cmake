include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/peps)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/peps)

install(TARGETS peps_cli)
install(TARGETS peps EXPORT pepsTargets)

# Only what <peps/peps.hpp> reaches. These include each other by relative path, and no third-party header.
install(FILES include/peps/peps.hpp DESTINATION ${headers})
install(FILES peps/check.hpp peps/error.hpp peps/expression.hpp peps/intern.hpp peps/law.hpp peps/network.hpp peps/operators.hpp
              peps/resources.hpp DESTINATION ${headers}/peps)
install(FILES input/law_text.hpp input/parameters.hpp input/source.hpp DESTINATION ${headers}/input)
install(FILES parser/export.hpp parser/model.hpp DESTINATION ${headers}/parser)
install(FILES solvers/distribution.hpp solvers/generator.hpp solvers/solve.hpp DESTINATION ${headers}/solvers)
install(FILES sim/sample.hpp sim/sampling.hpp sim/stint.hpp DESTINATION ${headers}/sim)
install(FILES sim/graphs/makespan.hpp sim/graphs/platform.hpp sim/graphs/workflow.hpp DESTINATION ${headers}/sim/graphs)
install(FILES sim/platform/scenario.hpp DESTINATION ${headers}/sim/platform)
install(FILES study/study.hpp DESTINATION ${headers}/study)

install(EXPORT pepsTargets NAMESPACE peps:: DESTINATION ${package})
write_basic_package_version_file(pepsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/pepsConfig.cmake cmake/FindPepsAMD.cmake cmake/FindPepsCgraph.cmake ${PROJECT_BINARY_DIR}/pepsConfigVersion.cmake
        DESTINATION ${package})
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/peps)
