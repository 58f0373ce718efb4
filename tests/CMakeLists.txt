file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/")
add_executable(jitgate_tests EXCLUDE_FROM_ALL ${sources})
# Zydis and Capstone are oracles for what an instruction reads and writes.
target_link_libraries(jitgate_tests PRIVATE jitgate_cli LibArchive::LibArchive Zydis capstone)
# The tests' own code need not be fast, and compiles much sooner without optimisation.
target_compile_options(jitgate_tests PRIVATE -O0)
target_compile_definitions(jitgate_tests PRIVATE JITGATE_ROOT="${PROJECT_SOURCE_DIR}"
                           JITGATE_BINARY="$<TARGET_FILE:jitgate>" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_precompile_headers(jitgate_tests PRIVATE ${common_headers})
add_dependencies(jitgate_tests jitgate)
add_test(NAME jitgate_tests COMMAND jitgate_tests)
