# All but libarchive and fmt are used header-only.
set(missing "")
add_library(third_party_headers INTERFACE)
foreach(header dtl/dtl.hpp xxhash.h fmt/core.h spdlog/spdlog.h CLI/CLI.hpp nlohmann/json.hpp toml++/toml.h archive.h
        utf8cpp/utf8.h)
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
target_compile_definitions(third_party_headers INTERFACE XXH_INLINE_ALL SPDLOG_FMT_EXTERNAL)

# Debian has no static fmt. Header-only it is compiled again for every file, so only the static binary does that.
find_package(fmt REQUIRED)
if(JITGATE_STATIC)
  target_link_libraries(third_party_headers INTERFACE fmt::fmt-header-only)
else()
  target_link_libraries(third_party_headers INTERFACE fmt::fmt)
endif()

find_package(Threads REQUIRED)
find_package(LibArchive REQUIRED)
