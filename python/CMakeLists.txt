peps_need(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
peps_need(pybind11 "pybind11 (with pip)" 3 CONFIG)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
peps_unite(_core)
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(_core PRIVATE PEPS_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE peps nlohmann_json::nlohmann_json)
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

if(SKBUILD)
  install(TARGETS _core DESTINATION peps)
  install(TARGETS peps_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/models/ DESTINATION peps/gallery)
  return()
endif()

# For the tests, the package is put together in the build folder, from links to its sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/peps)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${package}/gallery SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/peps peps/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/peps/${module} ${package}/${module} SYMBOLIC)
endforeach()
