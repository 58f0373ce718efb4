#pragma once

#include "normalize/isa/isa.h"
#include "normalize/model/code.h"
#include "normalize/model/damage.h"
#include "normalize/read/line_cache.h"

namespace jitgate {

// How a format's jumps name their targets, where no label matches.
enum class Targets : uint8_t { by_label, by_offset, by_address };

// What one worker reuses from method to method.
struct DecodeBuffers {
  struct Label {
    Text name;
    int index = 0;
  };

  LineCache lines;
  std::vector<Label> labels;
  std::vector<int> slots;
};

// Collects the lines of one method, and ties its jumps to their targets.
class CodeBuilder {
 public:
  CodeBuilder(Code& code, DecodeBuffers& buffers);

  // Names the next instruction.
  void label(Text name) { labels_.push_back({name, code.size()}); }

  // Null if the text is not an instruction. An unknown mnemonic counts as one if `trusted`, or if it names a register.
  Instruction* add(Text text, bool trusted = true);

  // Takes a line of the JIT's data section; false if it is not one.
  bool add_data(Text line);

  // Takes `...` between two parts of an excerpt; false if the line is something else.
  bool add_elision(Text line);

  // Takes a line that is none of those. If it looks like code, the method was not read whole.
  void pass_over(Text line);

  // Where jumps give addresses and labels mark exactly their targets, the two come in the same order.
  void match_addresses_to_labels();

  // Returns the number of jumps to labels that the method should have, and does not.
  int finish(Targets targets = Targets::by_label);

  Code& code;
  const Isa& isa;
  bool bare_hex = false;
  int64_t start_address = -1;  // of the first instruction, where the listing gives it

 private:
  using Label = DecodeBuffers::Label;

  int find_label(Text name) const;
  int find_offset(int64_t offset) const;
  int find_target(int from, Text text, Targets targets) const;
  bool is_not_shown(const Instruction& jump, Text target) const;
  void index_labels();
  void guess_start_address();
  void mark(int index, Text name);

  LineCache& lines_;
  std::vector<Label>& labels_;
  std::vector<int>& slots_;  // a hash table of `labels_`
};

}  // namespace jitgate
