#include "normalize/read/mentions.h"

#include "normalize/model/names.h"

namespace jitgate {
namespace {

// `Lib.A:B` of `call [Lib.A:B` or `call [rax+0x20]Lib.A:B`.
uint64_t key_of_last_word(Text text) {
  size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  Text word = text.substr(start);
  if (consume(word, "[") && word.find(']') < word.find_first_of(".:[")) word = after(word, "]");
  return has_unstable_part(word) ? hash_text(stable_name(word)) : hash_text(word);
}

}  // namespace

uint64_t mention_key(Text name) { return key_of_last_word(before(name, "(")); }

void find_mentions(Text body, std::vector<uint64_t>& keys) {
  for (size_t open = body.find('('); open != npos; open = body.find('(', body.find('\n', open))) {
    if (open > 0 && !is_blank(body[open - 1]) && body[open - 1] != '[')
      keys.push_back(key_of_last_word(body.substr(0, open)));
  }
}

}  // namespace jitgate
