#include "tests/support.h"

#include "cli/io/output.h"
#include "cli/io/terminal.h"
#include "engine/gate/policy_file.h"
#include "engine/gate/verdict.h"
#include "normalize/read/clean_text.h"
#include "normalize/read/formats.h"
#include "normalize/support/error.h"
#include "normalize/write/canonical_text.h"
#include "normalize/write/print.h"

namespace jitgate::test {

std::string fixture_path(Text name) { return fmt::format("{}/fixtures/{}", JITGATE_ROOT, name); }
std::string fixture(Text name) { return read_file(fixture_path(name)); }

Listing listing_of(Text text, const std::string& path) {
  Listing holder;
  Listing listing = read_listing(holder.keep(clean_text(text, path).value_or(std::string(text))), path);
  listing.owned.splice_after(listing.owned.before_begin(), holder.owned);
  return listing;
}

std::string jit_method(Text instructions, Text name, Text tier, Text arch) {
  std::string text = fmt::format(
      "; Assembly listing for method {} ({})\n; Emitting BLENDED_CODE for generic {} on Unix\nG_M000_IG01:\n", name,
      tier, arch);
  while (!instructions.empty()) {
    const Text line = trim(take_until(instructions, '|'));
    text += (line.ends_with(":") ? "" : "       ") + replace_all(line, "IG", "G_M000_IG") + "\n";
  }
  return replace_all(text, "ASSG_M000_IGN", "ASSIGN") + "; Total bytes of code 100\n\n";
}

std::string x64_loop(Text extra, Text name) {
  return jit_method(fmt::format("push rbp | mov rbp, rsp | IG02: | mov ecx, [rbx] | {} | add r12d, ecx | add rbx, 4 | "
                                "dec r13d | jne IG02 | pop rbp | ret | IG03: | call CORINFO_HELP_RNGCHKFAIL | int3",
                                extra),
                    name);
}

std::string arm64_loop(Text extra) {
  return jit_method(
      fmt::format("stp fp, lr, [sp, #-32]! | mov fp, sp | IG02: | ldr w1, [x19], #4 | {} | add w20, w20, w1 | sub w21, "
                  "w21, #1 | cbnz w21, IG02 | ret lr | IG03: | bl CORINFO_HELP_RNGCHKFAIL | brk #0",
                  extra),
      "Lib.Demo:Run(int)", "FullOpts", "ARM64");
}

std::string canonical(Text text) {
  std::string out;
  write_canonical(listing_of(text), Detail::code_only, {}, [&](Text part) { out += part; });
  return out;
}

std::string as_recorded(Text jit_listing) {
  return replace_all(canonical(jit_listing), "; complete: yes\n", "; complete: yes\n; compiled-ahead: yes\n");
}

Analysis analysed(Text text, int method) {
  Listing listing = listing_of(text);
  Analysis analysis;
  Analyser().load(listing, listing.methods.at(method), analysis);
  // The code points into the listing's text.
  analysis.code.owned.splice_after(analysis.code.owned.before_begin(), listing.owned);
  return analysis;
}

std::string respelled(Text instructions, Text arch) {
  const Analysis analysis = analysed(jit_method(instructions, "A:B()", "FullOpts", arch));
  std::string out;
  for (int index = 0; index < analysis.code.size(); ++index) {
    const std::string line = instruction_text(analysis.code, index);
    out += index == 0 ? "" : " |";
    for (Text rest = line; !rest.empty();) out.append(out.empty() ? "" : " ").append(take_token(rest));
  }
  return out;
}

Outcome outcome_of(Text base, Text diff, Text policy) {
  const Listing left = listing_of(base, "base");
  const Listing right = listing_of(diff, "diff");
  const Options options = {.policy = parse_policy(policy, "jitgate.toml")};
  Outcome outcome = compare(left, right, options).outcome;
  decide(outcome, options.policy);
  return outcome;
}

std::string terminal_of(const Outcome& outcome, const ReportStyle& style) {
  std::string text;
  write_terminal(outcome, style, [&](Text part) { text += part; });
  return text;
}

std::string loud(const Outcome& outcome) {
  std::string list;
  for (const Finding& finding : outcome.findings) {
    if (!finding.is_loud()) continue;
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", name_of(finding.severity), finding.rule);
    for (const Doubt& doubt : finding.doubts) list += fmt::format(" ({})", doubt.name);
  }
  return list;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

void check_has(Text text, Text part, const char* file, int line) {
  CHECK_MESSAGE(contains(text, part), fmt::format("{}:{}: \"{}\" is not in:\n{}", file, line, part, text));
}

std::string Sandbox::write(const std::string& name, Text content) const {
  write_file((path() / name).string(), content);
  return name;
}

std::string Sandbox::read(const std::string& name) const { return read_file((path() / name).string()); }

Finished Sandbox::run(std::vector<std::string> arguments, Environment environment) const {
  arguments.insert(arguments.begin(), absolute_path(JITGATE_BINARY).string());
  environment.insert({{"GITHUB_ACTIONS", ""}, {"TF_BUILD", ""}, {"GITHUB_STEP_SUMMARY", ""}});
  return run_process({arguments, path().string(), environment});
}

Finished Sandbox::shell(const std::string& script, Environment environment) const {
  environment.insert({{"GITHUB_ACTIONS", ""},
                      {"TF_BUILD", ""},
                      {"FIXTURES", fixture_path("")},
                      {"PATH", fs::path(JITGATE_BINARY).parent_path().string() + ":" + environment_value("PATH")}});
  return run_process({{"bash", "-c", script}, path().string(), environment});
}

}  // namespace jitgate::test
