#include "cli/record/levels.h"

#include <algorithm>

#include "cli/dotnet/tools.h"
#include "normalize/model/levels.h"
#include "normalize/support/error.h"

namespace jitgate {
namespace {

// Runtimes differ in what they call a switch, and ignore the names that they do not know.
constexpr auto of_avx512_level = {"AVX512F", "AVX512", "AVXVNNI", "GFNI", "VAES", "VPCLMULQDQ"};
constexpr auto of_few_cpus = {"AVX10v1", "AVXIFMA", "AVXVNNIINT", "SHA", "WAITPKG", "X86Serialize"};
constexpr auto of_avx_cpus = {"AVX", "LZCNT", "MOVBE"};

void turn_off(Environment& settings, std::initializer_list<const char*> names) {
  for (const char* name : names) settings.emplace(fmt::format("DOTNET_Enable{}", name), "0");
}

// Under another JIT, the runtime's own still runs the static constructors, whose results get into the code.
Level level_named(const std::string& name, bool is_arm_machine) {
  Level level = {name};
  if (name == "native") return level;
  Environment& settings = level.settings;
  turn_off(settings, of_avx512_level);
  turn_off(settings, of_few_cpus);
  if (!is_one_of(name, {"avx2", "avx512"})) turn_off(settings, {"AVX2"});
  if (is_one_of(name, {"sse", "arm64"})) turn_off(settings, of_avx_cpus);
  if (name == "avx512") {
    // On a CPU that slows down for them, such as a Skylake, the runtime would ask for 256 bits.
    settings.insert({{"JITGATE_CROSS_AVX512", "1"}, {"DOTNET_PreferredVectorBitWidth", "512"}});
    level.cross_jit = CrossJit::avx512;
  }
  if (name == "arm64") {
    settings.insert({{"DOTNET_MaxVectorTBitWidth", "128"}, {"DOTNET_EnableArm64Sve", "0"}});
    // The JIT would get one address from another that lies near it, which depends on the run.
    settings.emplace("DOTNET_JitConstCSE", "2");
    if (!is_arm_machine) level.cross_jit = CrossJit::arm64;
  }
  return level;
}

bool has_avx2(const CpuReport& cpu) { return cpu.level.starts_with("avx"); }

bool can_compile(Text name, const CpuReport& cpu) {
  if (cpu.level == "arm64") return is_one_of(name, {"native", "v128", "arm64"});
  return name != "avx2" || has_avx2(cpu);
}

// A library has a path for a level if it asks about something that sets the level apart from avx2.
Strings levels_with_paths(const CpuReport& cpu) {
  const auto tests = [&](std::initializer_list<Text> starts) {
    return std::ranges::any_of(cpu.tested, [&](const std::string& name) { return starts_with_any(name, starts); });
  };
  Strings names = {cpu.level == "arm64" ? "arm64" : "avx2"};
  if (tests({"X86.Avx512", "X86.AvxVnni", "X86.Gfni", "X86.Pclmulqdq.V", "Vector512"})) names.emplace_back("avx512");
  if (cpu.tested.contains("X86.Avx") && tests({"X86.Avx2", "Vector256"})) names.emplace_back("v128");
  if (tests({"X86.Avx2", "X86.Fma", "X86.Bmi", "X86.Lzcnt", "Vector256"}) || cpu.tested.contains("X86.Avx") ||
      !has_avx2(cpu))
    names.emplace_back("sse");
  if (tests({"Arm.", "X86."})) names.emplace_back("arm64");
  return names;
}

Strings spelled_out(const Strings& names, const CpuReport& cpu, bool runs_command) {
  Strings levels;
  for (const std::string& name : names) {
    Strings meant = {name};
    if (name == "all") meant.assign(level_names.begin() + 1, level_names.end());
    if (name == "auto") meant = runs_command ? Strings{"native"} : levels_with_paths(cpu);
    std::ranges::copy_if(meant, std::back_inserter(levels),
                         [&](const std::string& level) { return std::ranges::count(levels, level) == 0; });
  }
  std::ranges::stable_partition(levels, [](const std::string& name) { return name == "native"; });
  return levels;
}

// A level that nobody asked for by its name is left out if it cannot be had.
bool prepare_cross_level(const Level& level, const LevelRequest& request, Strings& notices) {
  const RecordingOptions& settings = request.settings;
  const bool is_named = std::ranges::count(settings.isa, level.name) > 0;
  if (!settings.command.empty()) {
    if (is_named) fail("--isa {}: a command cannot run that code here; record a project or an assembly", level.name);
    return false;
  }
  try {
    for (const Runtime& runtime : request.runtimes) cross_jit(runtime, level.cross_jit, settings.build.timeout_seconds);
    return true;
  } catch (const std::runtime_error& error) {
    if (is_named || std::ranges::count(settings.isa, "all") > 0) throw;
    notices.push_back(fmt::format("The level {} was left out. {}.", level.name, error.what()));
    return false;
  }
}

}  // namespace

void require_known_levels(const Strings& names) {
  for (const std::string& name : names) {
    if (!is_level(name) && !is_one_of(name, {"all", "auto"}))
      fail("--isa {}: no such level; use {}, all or auto", name, joined(level_names, ", "));
  }
}

CpuReport ask_runtime(const Runtime& runtime, const std::vector<Built>& assemblies, Environment settings,
                      const fs::path& scratch) {
  settings.merge(dotnet_environment(scratch));
  Command command = {runtime.command_for(host_assembly(runtime), scratch), scratch.string(), std::move(settings)};
  command.words.emplace_back("cpu");
  for (const Built& built : assemblies) command.words.push_back(built.assembly.string());
  const std::string answer = run_checked(command, runtime.host + ": asking it about this CPU");
  CpuReport report;
  for (Text rest = answer; !rest.empty();) {
    Text line = take_line(rest);
    if (consume(line, "level\t")) report.level = line;
    if (consume(line, "tests\t")) report.tested.emplace(line);
  }
  return report;
}

std::vector<Level> choose_levels(const LevelRequest& request, const fs::path& scratch, Strings& notices) {
  const Strings& asked = request.settings.isa;
  if (asked.empty() || asked == Strings{"native"}) return {{"native"}};
  const bool is_automatic = std::ranges::count(asked, "auto") > 0;
  const CpuReport cpu =
      ask_runtime(request.runtimes.at(0), is_automatic ? request.assemblies : std::vector<Built>{}, {}, scratch);
  std::vector<Level> levels;
  for (const std::string& name : spelled_out(asked, cpu, !request.settings.command.empty())) {
    const bool is_as_native = name == "avx2" ? cpu.level == "avx2" : name == "v128" && !has_avx2(cpu);
    if (is_as_native && std::ranges::count(asked, name) > 0 && !is_automatic &&
        std::ranges::count(asked, "native") > 0) {
      notices.push_back(fmt::format("On this CPU the level {} is the native one, so it was compiled once.", name));
    } else if (!can_compile(name, cpu)) {
      notices.push_back(fmt::format("The level {} was left out, since this CPU cannot compile it.", name));
    } else {
      Level level = level_named(name, cpu.level == "arm64");
      if (level.cross_jit == CrossJit::none || prepare_cross_level(level, request, notices))
        levels.push_back(std::move(level));
    }
  }
  if (levels.empty()) fail("--isa: this CPU cannot reach the level {}; use native or v128", joined(asked, " or "));
  return levels;
}

std::vector<Level> runnable_levels(const Strings& asked, const std::vector<Level>& compiled, const Runtime& runtime,
                                   const fs::path& scratch, Strings& notices) {
  Strings names = compiled.empty() ? asked : Strings{};
  for (const Level& level : compiled) names.push_back(level.name);
  if (names.empty() || names == Strings{"native"}) return {{"native"}};
  const CpuReport cpu = ask_runtime(runtime, {}, {}, scratch);
  std::vector<Level> levels;
  Strings left_out;
  for (const std::string& name : spelled_out(names, cpu, true)) {
    if (!can_compile(name, cpu) || (is_one_of(name, {"avx512", "arm64"}) && name != cpu.level)) {
      left_out.push_back(name);
    } else if (name == "avx512") {
      // The runtime's own JIT makes this code here.
      levels.push_back({name, {{"DOTNET_PreferredVectorBitWidth", "512"}}});
    } else {
      levels.push_back(level_named(name, cpu.level == "arm64"));
    }
  }
  if (levels.empty())
    fail("--isa: this CPU cannot run the level {}, so nothing can be timed; add native", joined(left_out, " or "));
  if (!left_out.empty())
    notices.push_back(fmt::format("Not timed: {}, which this CPU cannot run.", joined(left_out, " and ")));
  return levels;
}

void add_notice_of_unchecked(const RecordingOptions& settings, const std::set<std::string>& reached, Strings& notices) {
  // The library then has no path for the others, or each that was left out has its own notice.
  if (std::ranges::count(settings.isa, "auto") > 0 && settings.command.empty()) return;
  std::vector<Text> missing;
  if (!reached.contains("avx512")) missing.emplace_back("AVX-512");
  if (!reached.contains("avx2")) missing.emplace_back("AVX2");
  if (!reached.contains("sse")) missing.emplace_back(reached.contains("v128") ? "SSE without AVX" : "128-bit x64");
  if (!reached.contains("arm64")) missing.emplace_back("NEON");
  if (!missing.empty())
    notices.push_back(fmt::format("Not checked here: any paths for {} (see --isa).", joined(missing, ", ")));
}

}  // namespace jitgate
