#pragma once

#include "normalize/read/builder.h"

namespace jitgate {

// Parses and scrubs methods. Each worker has its own.
class Decoder {
 public:
  // Reuses the buffers of `code`. Trouble is reported in `code.damage`.
  void decode(const Listing& listing, const Method& method, Code& code);

  // same_code.cpp: true only if two bodies are sure to have the same fingerprint. False says nothing.
  bool plainly_same_code(const Origin& base_origin, const Method& base, const Origin& diff_origin, const Method& diff);

 private:
  DecodeBuffers buffers_;
  Code base_stretches_;
  Code diff_stretches_;
};

}  // namespace jitgate
