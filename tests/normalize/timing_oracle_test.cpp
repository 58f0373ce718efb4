// The latency and throughput of every mnemonic, beside those of LLVM's scheduling models.
#include <nlohmann/json.hpp>

#include "cli/io/terminal.h"
#include "normalize/isa/cores.h"
#include "normalize/isa/syntax.h"
#include "tests/normalize/oracle.h"
#include "tests/support.h"

namespace jitgate::test {
namespace {

constexpr Text llvm_mca = "llvm-mca-19";

constexpr int timeout_seconds = 60;

// A figure is off if it is this many times the nearest model's, or that of it, and this many cycles away.
constexpr float off_by_factor = 2;
constexpr float off_in_latency = 2;
constexpr float off_in_throughput = 0.51F;

struct Figures {
  float latency = 0;
  float throughput = 0;  // cycles for each
};

struct Priced {
  std::string mnemonic;
  std::string text;
  TimingClass timing = TimingClass::none;
  bool has_memory = false;
  Figures own;
  std::vector<Figures> of_models;
};

struct Target {
  Arch arch;
  Strings options;
  Strings cores;
  Text preamble;
  Text with_memory;  // the classes that only such forms have, and SVE, which Capstone lacks
  Text left_out;
  Text microcoded;  // on Zen 4, where LLVM has a placeholder; they must cost no less than it says
};

std::optional<Priced> price(Arch arch, const std::string& text) {
  Code code;
  code.arch = arch;
  const Isa& isa = isa_for(arch);
  if (!isa.parse(text, false, code)) return std::nullopt;
  // The rest are instructions that the JIT never emits.
  if (!code[0].op.has(Operation::known) && !uses_vector_registers(code[0].op.kind) && !contains(text, '[') &&
      text[0] != 'k')
    return std::nullopt;
  const Effects effects = isa.effects(code, code[0]);
  const Timing timing = timing_of(arch, code[0].op.kind, effects);
  const float busiest = std::ranges::max(std::span(timing.uses).first(timing.use_count), {}, &Use::cycles).cycles;
  return Priced{
      std::string(code[0].mnemonic), text, effects.timing, effects.memory != nullptr, {timing.latency, busiest}};
}

// One form of each mnemonic, timing class and width, on registers.
std::vector<Priced> choose_forms(const Target& target, const std::vector<Sample>& samples) {
  std::vector<Priced> forms;
  std::set<std::tuple<std::string, TimingClass, bool, bool>> seen;
  for (const Sample& sample : samples) {
    const std::optional<Priced> form =
        contains_any(sample.text, {"[", "{k", "{r", "{s"}) ? std::nullopt : price(target.arch, sample.text);
    if (form && !matches_family(target.left_out, form->mnemonic) &&
        seen.emplace(form->mnemonic, form->timing, contains(sample.text, "zmm"), contains(sample.text, "ymm")).second)
      forms.push_back(*form);
  }
  for (Text rest = target.with_memory; !rest.empty();)
    forms.push_back(price(target.arch, std::string(trim(take_until(rest, '|')))).value());
  return forms;
}

void ask_llvm(const Target& target, const std::string& core, std::vector<Priced>& forms) {
  const Sandbox box;
  std::string source(target.preamble);
  for (size_t index = 0; index < forms.size(); ++index)
    source += fmt::format("\n# LLVM-MCA-BEGIN {0}\n{1}\n# LLVM-MCA-END {0}\n", index, forms[index].text);
  Strings words = {std::string(llvm_mca),
                   "-mcpu=" + core,
                   "-json",
                   "-instruction-tables",
                   "-resource-pressure=false",
                   "-instruction-info",
                   "-skip-unsupported-instructions=any",
                   "-o",
                   "report.json",
                   box.write("forms.s", source)};
  words.insert(words.end(), target.options.begin(), target.options.end());
  const Finished finished = run_process({words, box.path().string(), {}, timeout_seconds});
  REQUIRE_MESSAGE(finished.ok(), finished.errors);
  const auto report = nlohmann::json::parse(box.read("report.json"));
  for (const auto& region : report.at("CodeRegions")) {
    const auto& figures = region.at("InstructionInfoView").at("InstructionList").back();
    forms.at(std::stoul(region.at("Name").get<std::string>()))
        .of_models.push_back({figures.at("Latency"), figures.value("RThroughput", 0.0F)});
  }
}

// The modelled x64 core lies between two real ones, so a figure between theirs is right.
bool is_off(const Priced& form, float Figures::* figure, float least_difference) {
  const auto [least, most] = std::ranges::minmax(form.of_models, {}, figure);
  const float own = form.own.*figure;
  const auto [low, high] = std::minmax({own, std::clamp(own, least.*figure, most.*figure)});
  return high >= off_by_factor * low && high - low >= least_difference;
}

std::set<TimingClass> check_timings(const Target& target, const std::vector<Sample>& samples, size_t least_mnemonics) {
  std::vector<Priced> forms = choose_forms(target, samples);
  for (const std::string& core : target.cores) ask_llvm(target, core, forms);
  std::erase_if(forms, [](const Priced& form) { return form.of_models.empty(); });
  std::set<TimingClass> classes;
  std::set<std::string> mnemonics;
  std::string outliers;
  for (const Priced& form : forms) {
    classes.insert(form.timing);
    mnemonics.insert(form.mnemonic);
    // LLVM's latency of an access includes the load, and that of a branch means nothing. It has atomics and fences
    // overlap with each other.
    const bool has_latency = !form.has_memory && form.timing != TimingClass::branch;
    const bool may_cost_more = form.timing == TimingClass::atomic || form.timing == TimingClass::fence ||
                               matches_family(target.microcoded, form.mnemonic);
    if (may_cost_more && form.own.throughput >= std::ranges::max(form.of_models, {}, &Figures::throughput).throughput)
      continue;
    if (!(has_latency && is_off(form, &Figures::latency, off_in_latency)) &&
        !is_off(form, &Figures::throughput, off_in_throughput))
      continue;
    outliers += fmt::format("\n{}: {:g}/{:.2g} against", form.text, form.own.latency, form.own.throughput);
    for (const Figures& model : form.of_models)
      outliers += fmt::format(" {:g}/{:.2g}", model.latency, model.throughput);
  }
  CHECK(mnemonics.size() >= least_mnemonics);
  CHECK_MESSAGE(outliers.empty(), outliers);
  return classes;
}

bool lacks_llvm() {
  return find_program(std::string(llvm_mca)).empty() && environment_value("JITGATE_REQUIRE_DOTNET").empty();
}

TEST_CASE("every timing class agrees with llvm-mca" * doctest::skip(lacks_llvm())) {
  const Target x64 = {
      .arch = Arch::x64,
      .options = {"-mtriple=x86_64"},
      .cores = {"znver4", "sapphirerapids"},
      .preamble = ".intel_syntax noprefix",
      .with_memory =
          "lock add dword ptr [rdi], eax | mfence | rep movsb | vpcompressd zmmword ptr [rdi] {k1}, zmm0 | "
          "vpmaskmovd ymmword ptr [rdi], ymm1, ymm0 | vpgatherdd ymm0, [rdi+4*ymm1], ymm2 | "
          "vpscatterdd [rdi+4*zmm1] {k1}, zmm0",
      .left_out =
          // What the JIT does not emit, or not without a prefix; what has a load that LLVM counts in;
      "int* hlt ud2 stos* movsb movsw movsd movsq *maskmovdqu vzeroall xadd cmpxchg bsr bsf btc btr bts pop "
      // copies within one register file, which jitgate prices as moves between two;
      "movq kmovw "
      // and flags to a register, which share a class with the conditional moves.
      "set*",
      .microcoded = "vpcompressd vpgatherdd vpscatterdd"};
  const Target arm64 = {
      .arch = Arch::arm64,
      .options = {"-mtriple=aarch64", "-mattr=+aes,+sha2"},
      .cores = {"neoverse-v2"},
      .with_memory =
          "add x0, x1, x2, lsr #7 | fadda s0, p0, s0, z1.s | faddv s0, p0, z1.s | fadd z0.s, p0/m, z0.s, z1.s | "
          "tbl v0.16b, {v1.16b, v2.16b}, v5.16b | tbl v0.16b, {v1.16b, v2.16b, v3.16b}, v5.16b | "
          "tbl v0.16b, {v1.16b, v2.16b, v3.16b, v4.16b}, v5.16b",
      // A prefetch has no result, a constant waits for nothing, and a rotation is the only `extr` that is emitted.
      .left_out = "prfm movi mvni fmov extr"};
  std::set<TimingClass> classes = check_timings(x64, zydis_samples(), 700);
  classes.merge(check_timings(arm64, capstone_samples(), 250));
  for (int timing = 0; timing <= static_cast<int>(TimingClass::scatter); ++timing)
    CHECK_MESSAGE(classes.contains(static_cast<TimingClass>(timing)), "class ", timing);
}

}  // namespace
}  // namespace jitgate::test
