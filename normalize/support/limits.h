#pragma once

#include <cstddef>

// Input past these is refused by name. docs/listings.md lists them for users.
namespace jitgate::limits {

constexpr size_t mebibyte = size_t{1} << 20;
constexpr size_t line_bytes = 16 * mebibyte;
constexpr size_t method_bytes = 64 * mebibyte;
constexpr size_t method_instructions = 1'000'000;
constexpr size_t unpacked_file_bytes = 4096 * mebibyte;
constexpr size_t unpacked_total_bytes = 32768 * mebibyte;
constexpr size_t archive_entries = 2'000'000;
// Real listings pack about 20 to 1. The ratio only applies past `unpacked_free_bytes`.
constexpr size_t unpack_ratio = 200;
constexpr size_t unpacked_free_bytes = 128 * mebibyte;

}  // namespace jitgate::limits
