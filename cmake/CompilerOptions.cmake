if(MSVC)
  add_compile_options(/utf-8 /bigobj /permissive- /Zc:preprocessor)
  add_link_options(/MANIFEST:NO)  # cli/io/windows.rc has one
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  # Findings must be the same on every CPU, and by default arm64 fuses multiplies with adds and has an unsigned char.
  add_compile_options(-ffp-contract=off -fsigned-char)
endif()
if(JITGATE_WERROR)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps inside std::string that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  # dtl 1.20 has a template that does not compile, and that nothing uses.
  set_source_files_properties(engine/align/sequence.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
  # As on Linux, for every thread: the limits on nesting were chosen for that.
  math(EXPR stack_bytes "8 * 1024 * 1024")
  add_link_options($<IF:$<BOOL:${MSVC}>,/STACK:${stack_bytes},-Wl$<COMMA>--stack$<COMMA>${stack_bytes}>)
endif()
if(MINGW)
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # In GCC 12, a path gives out UTF-8 but takes in the C locale's bytes. This copy of its header takes UTF-8.
  find_file(PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  file(READ ${PATH_HEADER} header)
  string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>" header "${header}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/mended/bits/fs_path.h CONTENT "@header@" @ONLY)
  include_directories(BEFORE SYSTEM ${PROJECT_BINARY_DIR}/mended)
endif()
