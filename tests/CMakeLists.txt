file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/")
if(WIN32)
  # The tests of the command line are written for bash. tests/platforms stands in for them.
  list(FILTER sources EXCLUDE REGEX "/tests/cli/")
endif()
if(CMAKE_CROSSCOMPILING OR WIN32)
  # Debian has Zydis only as a shared library for Linux.
  list(FILTER sources EXCLUDE REGEX "oracle")
endif()
add_executable(jitgate_tests EXCLUDE_FROM_ALL ${sources} ${resources})
target_link_libraries(jitgate_tests PRIVATE jitgate_cli)
if(NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  # Zydis and Capstone are oracles for what an instruction reads and writes.
  target_link_libraries(jitgate_tests PRIVATE Zydis capstone)
endif()
# The tests' own code need not be fast, and compiles much sooner without optimisation.
target_compile_options(jitgate_tests PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
target_compile_definitions(jitgate_tests PRIVATE JITGATE_ROOT="${PROJECT_SOURCE_DIR}"
                           JITGATE_BINARY="$<TARGET_FILE:jitgate>" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_precompile_headers(jitgate_tests PRIVATE ${common_headers})
group_by_folder(jitgate_tests ${sources})
add_dependencies(jitgate_tests jitgate)
add_test(NAME jitgate_tests COMMAND jitgate_tests)
