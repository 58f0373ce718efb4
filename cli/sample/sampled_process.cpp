#include "cli/sample/sampled_process.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/annotate/context.h"
#include "engine/align/methods.h"
#include "normalize/model/names.h"
#include "normalize/read/formats.h"
#include "normalize/scrub/scrub.h"
#include "normalize/write/canonical_text.h"

namespace jitgate {
namespace {

// In percent. Less is within the noise of a thousand samples.
constexpr float least_telling_share = 1;

// See bench_host/CallLoop.cs.
constexpr Text untimed_step = "dynamicClass.JitgateStep";

}  // namespace

void ask_for_code_addresses(const fs::path& trace, Command& command) {
  for (auto& [name, value] : tracing_settings(trace, Traced::inlinees)) command.environment[name] = std::move(value);
  command.environment["DOTNET_JitDisasm"] = std::string("*");
  command.environment.emplace("DOTNET_JitDisasmOnlyOptimized", "1");
}

SampledProcess::SampledProcess(const ProcessFiles& files, SampleWindow window, SourceFiles& sources)
    : code_(read_watched_code(files.listing, files.trace, Traced::inlinees, store_, annotator_)),
      map_(code_, annotator_, store_.read_if_there(files.samples + ".modules")) {
  sources.give_statements(code_.listing, annotator_);
  std::map<std::vector<uint64_t>, int64_t> by_addresses;
  size_t number = 0;
  read_samples(store_.read_if_there(files.samples), [&](const SampleRecord& record) {
    if (number >= window.first && number < window.end) ++by_addresses[return_addresses_of(record)];
    ++number;
  });
  for (const auto& [addresses, samples] : by_addresses) add_stack(addresses, samples);
}

// A word that an earlier call left on the stack is told by the name of that call.
bool SampledProcess::may_have_called(const CodePlace& call, const CodePlace& callee) const {
  if (call.instruction < 0) return false;
  const Text symbol = call.body->analysis->code[call.instruction].symbol;
  // A virtual call names the slot's method, which may be of another type.
  return callee.body == nullptr || !contains(symbol, ':') ||
         Text(callee.body->compilation.name).ends_with(fmt::format(".{}", split_name(symbol).method));
}

// After the instruction's own address, and so from the inside out.
std::vector<uint64_t> SampledProcess::return_addresses_of(const SampleRecord& record) {
  const auto words = std::span(record.addresses).first(record.header.stack_words);
  const auto chain = std::span(record.addresses).subspan(words.size(), record.header.return_addresses);
  std::vector<uint64_t> addresses = {record.header.instruction};
  CodePlace callee = map_.place_of(record.header.instruction);
  // The chain lacks the nearest caller only where the method has no frame at that moment.
  const bool has_frame = !chain.empty() && callee.body != nullptr &&
                         may_have_called(map_.call_before(chain[0]), callee) &&
                         !callee_at(map_.call_before(chain[0])).empty();
  for (const uint64_t word : has_frame ? words.first(0) : words) {
    if (!chain.empty() && (word == chain[0] || addresses.size() > 1)) break;
    const CodePlace call = map_.call_before(word);
    if (!may_have_called(call, callee)) continue;
    addresses.push_back(word);
    callee = call;
  }
  addresses.insert(addresses.end(), chain.begin(), chain.end());
  return addresses;
}

std::vector<StackFrame> SampledProcess::frames_of(const std::vector<uint64_t>& addresses) {
  std::vector<StackFrame> frames;
  std::string callee;
  for (size_t depth = addresses.size(); depth-- > 0;) {
    const CodePlace place = depth == 0 ? map_.place_of(addresses[0]) : map_.call_before(addresses[depth]);
    if (place.body != nullptr) {
      std::ranges::move(map_.frames_at(place), std::back_inserter(frames));
      callee = callee_at(place);
      continue;
    }
    if (!callee.empty()) frames.push_back(map_.frame_of_callee(std::exchange(callee, "")));
    // What started the thread says nothing, and nor do the steps within one native library.
    StackFrame frame = map_.frame_outside_jit(addresses[depth]);
    if (frames.empty() ? depth == 0 : frames.back() != frame) frames.push_back(std::move(frame));
  }
  // With no managed caller, the C library is nearly always clearing or copying memory for the collector.
  if (frames.size() == 1 && frames[0].method.starts_with("libc.")) frames[0].method = runtime_and_collector;
  return frames;
}

void SampledProcess::add_stack(const std::vector<uint64_t>& addresses, int64_t samples) {
  const std::vector<StackFrame> frames = frames_of(addresses);
  if (std::ranges::count(frames, untimed_step, &StackFrame::method) > 0) return;
  SampledStack& stack = stacks_.stacks.emplace_back(SampledStack{.samples = samples});
  stacks_.samples += samples;
  for (const StackFrame& frame : frames) {
    const auto [number, is_new] = frame_numbers_.try_emplace(frame, static_cast<uint32_t>(stacks_.frames.size()));
    if (is_new) stacks_.frames.push_back(frame);
    stack.frames.push_back(number->second);
  }
  const CodePlace leaf = map_.place_of(addresses[0]);
  in_jit_ += leaf.body != nullptr ? samples : 0;
  placed_ += leaf.is_exact ? samples : 0;
  std::set<const char*> bodies;
  for (const uint64_t address : addresses) {
    const CodePlace place = map_.place_of(address);
    if (place.body != nullptr && place.body->method != nullptr) bodies.insert(place.body->method->body.data());
  }
  for (const char* body : bodies) by_body_[body].with_callees += samples;
  if (leaf.body == nullptr || leaf.body->method == nullptr) {
    const StackFrame frame = leaf.body == nullptr ? frames.back() : map_.frames_at(leaf)[0];
    unlisted_[{.method = frame.method, .owner = frame.owner}] += samples;
    return;
  }
  BodySamples& body = by_body_[leaf.body->method->body.data()];
  body.own += samples;
  if (leaf.instruction >= 0) body.by_instruction[leaf.instruction] += samples;
}

float SampledProcess::percent(int64_t samples) const {
  return static_cast<float>(
      std::round(1e4 * static_cast<double>(samples) / static_cast<double>(std::max<int64_t>(1, stacks_.samples))) /
      100);
}

const SampledProcess::BodySamples& SampledProcess::samples_of(const Method& method) const {
  static const BodySamples none;
  const auto found = by_body_.find(method.body.data());
  return found == by_body_.end() ? none : found->second;
}

std::set<std::string> SampledProcess::telling_methods() const {
  std::set<std::string> names;
  for (const Method& method : code_.listing.methods) {
    const BodySamples& samples = samples_of(method);
    const Compilation* const compilation = annotator_.compilation_of(method);
    const bool is_harness =
        compilation != nullptr && map_.owner_of(compilation->name, compilation->assembly) == CodeOwner::harness;
    if (percent(is_harness || !gates(method) ? samples.own : samples.with_callees) >= least_telling_share)
      names.insert(stable_name(method.name));
  }
  return names;
}

void SampledProcess::add_unlisted(Listing& listing) const {
  for (const auto& [frame, samples] : unlisted_) {
    if (percent(samples) < least_telling_share) continue;
    Method& method = listing.add_method(frame.method, {});
    method.origin = 0;
    method.share = percent(samples);
    method.samples = static_cast<float>(samples);
    method.sampled = true;
    method.role = frame.owner == CodeOwner::harness ? Role::harness : Role::managed;
    if (frame.owner == CodeOwner::runtime) method.role = Role::native;
    if (frame.owner != CodeOwner::runtime) method.tier = Tier::tier0;
  }
}

Listing SampledProcess::listing_of(const std::set<std::string>& methods, const Origin& facts,
                                   const std::set<int64_t>& secrets) const {
  Listing run;
  run.origins = code_.listing.origins;
  run.notices = code_.listing.notices;
  if (run.origins.empty())
    run.origins.push_back({.source = "jit", .format = &jit_format, .arch = arch_named(machine_architecture())});
  for (Origin& origin : run.origins) {
    std::tie(origin.scope, origin.runtime_build, origin.nanoseconds) =
        std::tie(facts.scope, facts.runtime_build, facts.nanoseconds);
    if (!facts.runtime.empty()) origin.runtime = facts.runtime;
    origin.complete = false;
  }
  std::vector<Method> others;
  const std::vector<int> best = best_bodies(code_.listing);
  const std::set<int> is_best(best.begin(), best.end());
  for (int index = 0; index < std::ssize(code_.listing.methods); ++index) {
    Method method = code_.listing.methods[index];
    const int64_t samples = samples_of(method).own;
    if (!methods.contains(stable_name(method.name))) {
      if (is_best.contains(index)) others.push_back(method);
      continue;
    }
    // Left over from the start-up: only the other side's benchmark runs it.
    if (!is_optimised(method.tier) && samples_of(method).with_callees == 0) continue;
    if (!is_best.contains(index) && percent(samples) < least_telling_share) continue;
    std::tie(method.sampled, method.samples, method.share) =
        std::tuple(true, static_cast<float>(samples), percent(samples));
    if (const Compilation* const compilation = annotator_.compilation_of(method)) {
      const CodeOwner owner = map_.owner_of(compilation->name, compilation->assembly);
      if (owner == CodeOwner::harness) method.role = Role::harness;
      // Its generics over the user's types change with those.
      method.in_class_library = owner == CodeOwner::class_library && !has_users_type_argument(method.name);
    }
    method.place = annotator_.place_of(method);
    method.has_source = !method.place.empty();
    run.methods.push_back(method);
  }
  run.context = reached_callees(run, run.methods, others);
  add_unlisted(run);
  if (run.methods.empty()) return {};

  std::string text;
  write_canonical(
      run, Detail::annotated, {}, [&](Text part) { text += part; },
      [&](const Method& method, Code& code, size_t /*worker*/) {
        mask_constants(code, secrets);
        if (run.is_context(method)) return;
        code.sample_count = method.samples;
        if (!code.damage.empty() || method.body.empty()) return;
        annotator_.add_statements(method, code);
        annotator_.add_refusals(method, code);
        for (const auto& [instruction, samples] : samples_of(method).by_instruction) {
          code.sampled = true;
          code[instruction].samples = 100 * static_cast<float>(samples) / method.samples;
        }
      });
  Listing owner;
  Listing listing = read_listing(owner.keep(std::move(text)), facts.scope, &canonical_format);
  listing.owned.splice_after(listing.owned.before_begin(), owner.owned);
  return listing;
}

}  // namespace jitgate
