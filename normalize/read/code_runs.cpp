// A run ends at a fence, at a footer, at a paragraph of prose, and where its code cannot go on: a label or an address
// comes again, or nothing could reach the next instruction.
#include "normalize/read/code_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "normalize/read/jit.h"
#include "normalize/read/rows.h"

namespace jitgate {
namespace {

// Fewer lines are remarks on the code. Between a debugger's rows, any number are its source.
constexpr int paragraph_lines = 3;

class RunFinder {
 public:
  RunFinder(Text section, Arch arch, std::vector<CodeRun>& runs)
      : section_(section), has_addresses_(has_address_column(section)), runs_(runs) {
    code_.arch = arch;
  }

  void run() {
    for (Text rest = section_; !rest.empty();) {
      const Text whole_line = take_line(rest);
      read(whole_line, trim(whole_line));
    }
    close();
  }

 private:
  struct Open {
    Text text;
    int understood = 0;
    int prose_lines = 0;  // since the last line of code
    bool falls_through = true;
    uint64_t address = 0;
    std::set<std::string> labels;
    std::set<std::string> awaited;  // the targets of its jumps that have not come yet
  };

  void read(Text whole_line, Text line) {
    if (line.starts_with(jit::footer_mark)) {
      if (open_.understood > 0) extend(whole_line);
      return close();
    }
    if (is_elision(line)) {
      open_.falls_through = true;
      if (open_.understood > 0) extend(whole_line);
      return;
    }
    if (line.empty() || starts_with_any(line, {";", "//"})) return;
    if (open_.understood > 0 && (line.starts_with("RWD") || is_one_of(first_token(line), {"dd", "dq"})))
      return extend(whole_line);
    if (consume(line, ">>>") || consume(line, "=>") || consume(line, "+") || consume(line, "-")) line = trim_left(line);
    if (const auto address = has_addresses_ ? address_in(first_token(line)) : std::nullopt) {
      take_token(line);
      return read_addressed(whole_line, plain_instruction(line, code_.arch), *address);
    }
    Text label = first_token(line);
    const bool has_label = (consume_suffix(label, ":") && consists_of(label, is_word_char)) || offset_in_label(label);
    if (has_label) take_token(line);
    while (line.size() > first_token(line).size() && is_hex(first_token(line)) && !is_lower(line[0])) take_token(line);
    const Instruction* const instruction = parse(line);
    if (has_label && (instruction != nullptr || looks_like_label(label) || (line.empty() && is_used(label)))) {
      read_label(whole_line, std::string(label));
    } else if (instruction == nullptr) {
      if (++open_.prose_lines >= paragraph_lines && !has_addresses_ && open_.awaited.empty()) close();
    } else if (!open_.falls_through && open_.awaited.empty()) {
      close();
    }
    if (instruction != nullptr) add(whole_line, *instruction);
  }

  // "Before:" is no label.
  bool is_used(Text label) const {
    return open_.awaited.contains(std::string(label)) || section_.ends_with(label) ||
           contains_any(section_.substr(0, most_searched), {fmt::format(" {}\n", label), fmt::format(" {} ", label)});
  }

  void read_label(Text whole_line, const std::string& label) {
    const auto method_number = [](Text name) { return name.starts_with("G_M") ? before(name, "_IG") : Text{}; };
    const auto earlier = open_.labels.lower_bound("G_M");
    const bool is_of_another = earlier != open_.labels.end() && !method_number(label).empty() &&
                               !method_number(*earlier).empty() && method_number(*earlier) != method_number(label);
    const bool is_first = (label.ends_with("_IG01") || label == "L0000") && open_.understood > 0;
    const bool follows_prose = open_.prose_lines > 0 && !open_.falls_through && open_.awaited.empty();
    if (is_of_another || is_first || follows_prose || open_.labels.contains(label)) close();
    open_.labels.insert(label);
    open_.awaited.erase(label);
    open_.falls_through = true;
    extend(whole_line);
  }

  void read_addressed(Text whole_line, const std::string& instruction_text, uint64_t address) {
    constexpr uint64_t longest_instruction = 15;
    const bool is_elsewhere = address - open_.address > longest_instruction && !open_.falls_through;
    if (address <= open_.address || is_elsewhere) close();
    open_.address = address;
    if (const Instruction* const instruction = parse(instruction_text)) add(whole_line, *instruction);
  }

  const Instruction* parse(Text text) {
    code_.instructions.clear();
    code_.operands.clear();
    return text.empty() ? nullptr : CodeBuilder(code_, buffers_).add(text, false);
  }

  void add(Text whole_line, const Instruction& instruction) {
    open_.understood += instruction.op.has(Operation::known) || !instruction.is(Kind::other) ? 1 : 0;
    if (!instruction.is(Kind::padding) && !instruction.is(Kind::junk))
      open_.falls_through = !instruction.never_falls_through() || instruction.is(Kind::trap);
    if ((instruction.is(Kind::jump) || instruction.is(Kind::branch)) && instruction.operand_count > 0) {
      const std::string target(code_.operands_of(instruction).back().text);
      if (!target.empty() && !open_.labels.contains(target)) open_.awaited.insert(target);
    }
    extend(whole_line);
  }

  void extend(Text whole_line) {
    open_.text = span_between(open_.text.empty() ? whole_line : open_.text, whole_line.substr(whole_line.size()));
    open_.prose_lines = 0;
  }

  void close() {
    if (open_.understood > 0) runs_.push_back({open_.text, code_.arch, open_.understood});
    open_ = {};
  }

  static constexpr size_t most_searched = size_t{64} * 1024;

  Text section_;
  bool has_addresses_;
  std::vector<CodeRun>& runs_;
  Open open_;
  Code code_;
  DecodeBuffers buffers_;
};

}  // namespace

std::vector<CodeRun> find_code_runs(Text text) {
  std::vector<CodeRun> runs;
  while (!text.empty()) {
    const Text section = before(text, "```");
    text = after(text, "```");
    if (const Arch arch = guess_arch(section); arch != Arch::unknown) RunFinder(section, arch, runs).run();
  }
  return runs;
}

}  // namespace jitgate
