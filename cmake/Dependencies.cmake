# All but libarchive, libuv and fmt are used header-only. On Linux, a static build differs only in what it links.
if(JITGATE_CROSS_LIBRARIES)
  list(APPEND CMAKE_FIND_ROOT_PATH ${JITGATE_CROSS_LIBRARIES})
  list(APPEND CMAKE_PREFIX_PATH ${JITGATE_CROSS_LIBRARIES})
  link_directories(${JITGATE_CROSS_LIBRARIES}/lib)
endif()

set(missing "")
add_library(third_party_headers INTERFACE)
foreach(header dtl/dtl.hpp xxhash.h fmt/core.h spdlog/spdlog.h CLI/CLI.hpp nlohmann/json.hpp toml++/toml.h archive.h
        utf8cpp/utf8.h uv.h)
  string(MAKE_C_IDENTIFIER "HEADER_${header}" variable)
  find_path(${variable} ${header})
  if(${variable})
    target_include_directories(third_party_headers SYSTEM INTERFACE ${${variable}})
  else()
    list(APPEND missing ${header})
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Missing headers: ${missing}. scripts/setup installs them, or names the packages.")
endif()
# From fmt 12.2, its core.h has fmt::format only on request.
target_compile_definitions(third_party_headers INTERFACE XXH_INLINE_ALL SPDLOG_FMT_EXTERNAL FMT_DEPRECATED_HEAVY_CORE)
find_package(Threads REQUIRED)

# What cli/io links.
add_library(io_libraries INTERFACE)
target_link_libraries(io_libraries INTERFACE Threads::Threads)

if(JITGATE_STATIC)
  # Debian has no static fmt. As a header, it adds seconds to each file that formats anything.
  file(STRINGS ${HEADER_fmt_core_h}/fmt/core.h is_fmt_9_or_10 REGEX "define FMT_VERSION (9|10)[0-9][0-9][0-9][0-9]$")
  # GCC 12 and 14 report an index of -1 that cannot happen inside fmt.
  set(fmt_options $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
  if(is_fmt_9_or_10)
    add_library(static_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/static_fmt.cpp)
    target_include_directories(static_fmt SYSTEM PRIVATE ${HEADER_fmt_core_h})
    target_compile_options(static_fmt PRIVATE ${fmt_options})
    target_link_libraries(third_party_headers INTERFACE static_fmt)
  else()
    target_compile_definitions(third_party_headers INTERFACE FMT_HEADER_ONLY)
    target_compile_options(third_party_headers INTERFACE ${fmt_options})
  endif()

  # libuv renamed its static library in 1.45.
  find_library(STATIC_LIBUV NAMES libuv.a libuv_a.a REQUIRED)
  set(static_libraries archive zstd z lzma bz2 ${STATIC_LIBUV})
  if(WIN32)
    target_compile_definitions(io_libraries INTERFACE LIBARCHIVE_STATIC)
    target_link_libraries(io_libraries INTERFACE ${static_libraries})
  else()
    # Debian's own build of libarchive uses the last three too. The tests link shared libraries beside these.
    target_link_libraries(io_libraries INTERFACE -Wl,--push-state,-Bstatic ${static_libraries} lz4 nettle acl -Wl,--pop-state)
  endif()
else()
  find_package(fmt REQUIRED)
  target_link_libraries(third_party_headers INTERFACE $<LINK_ONLY:fmt::fmt>)
  find_package(LibArchive REQUIRED)
  find_library(LIBUV NAMES uv libuv REQUIRED)
  target_link_libraries(io_libraries INTERFACE LibArchive::LibArchive ${LIBUV})
endif()

if(WIN32)
  # What libuv, libarchive and cli/io/system_windows.cpp use of Windows.
  target_link_libraries(io_libraries INTERFACE psapi shell32 iphlpapi userenv ws2_32 dbghelp ole32 bcrypt)
endif()
