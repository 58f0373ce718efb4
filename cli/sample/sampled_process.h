// One process that was sampled: its stacks, and the listing of the code that they were in.
#pragma once

#include "cli/sample/code_map.h"
#include "cli/sample/sample_file.h"

namespace jitgate {

struct ProcessFiles {
  std::string listing;
  std::string trace;
  std::string samples;
};

// Makes the process list its optimised code and trace where that lies. It then only has to start the sampler.
void ask_for_code_addresses(const fs::path& trace, Command& command);

class SampledProcess {
 public:
  SampledProcess(const ProcessFiles& files, SampleWindow window, SourceFiles& sources);

  const SampledStacks& stacks() const { return stacks_; }

  // The share of the samples in the JIT's code that are at the start of a listed instruction.
  double placed_share() const { return in_jit_ == 0 ? 0 : static_cast<double>(placed_) / static_cast<double>(in_jit_); }

  // The stable names of the listed methods that hold a telling share of the samples, themselves or in what they call.
  std::set<std::string> telling_methods() const;

  // Those methods, with their samples, lines and callees, and the shares of all code that is not listed. It owns its
  // text. `facts` gives the scope, the runtime's build and the time of an operation.
  Listing listing_of(const std::set<std::string>& methods, const Origin& facts, const std::set<int64_t>& secrets) const;

 private:
  struct BodySamples {
    int64_t own = 0;
    int64_t with_callees = 0;
    std::map<int, int64_t> by_instruction;
  };

  std::vector<uint64_t> return_addresses_of(const SampleRecord& record);
  bool may_have_called(const CodePlace& call, const CodePlace& callee) const;
  std::vector<StackFrame> frames_of(const std::vector<uint64_t>& addresses);
  void add_stack(const std::vector<uint64_t>& addresses, int64_t samples);
  const BodySamples& samples_of(const Method& method) const;
  float percent(int64_t samples) const;
  void add_unlisted(Listing& listing) const;

  ByteStore store_;
  SourceAnnotator annotator_;
  WatchedCode code_;
  CodeMap map_;
  SampledStacks stacks_;
  std::map<StackFrame, uint32_t> frame_numbers_;
  std::map<const char*, BodySamples> by_body_;
  std::map<StackFrame, int64_t> unlisted_;
  int64_t in_jit_ = 0;
  int64_t placed_ = 0;
};

}  // namespace jitgate
