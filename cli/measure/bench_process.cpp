#include "cli/measure/bench_process.h"

#include <fmt/core.h>
#include "cli/dotnet/tools.h"

#include "engine/report/escape.h"

namespace jitgate {
namespace {

constexpr size_t longest_failure = 300;

Strings fields_of(Text line) {
  Strings fields;
  while (!line.empty()) fields.emplace_back(take_until(line, '\t'));
  return fields;
}

double number_at(const std::vector<Strings>& answer, size_t field) {
  return answer.empty() || field >= answer.back().size() ? 0 : parse_real(answer.back()[field]).value_or(0);
}

BenchFailure failure_of(const Finished& finished, size_t most_megabytes) {
  if (finished.grew_too_large)
    return {BenchFailure::Kind::crashed, fmt::format("uses more than the {} MiB of --memory-limit", most_megabytes)};
  if (finished.timed_out) return {BenchFailure::Kind::timed_out, "does not return"};
  // Up to the stack trace.
  std::string last_words;
  for (Text rest = trim(finished.errors); !rest.empty() && !is_blank(rest[0]) && last_words.size() < longest_failure;)
    last_words.append(last_words.empty() ? "" : " ").append(take_line(rest));
  return {BenchFailure::Kind::crashed,
          fmt::format("ends its process with status {}{}{}", finished.status, last_words.empty() ? "" : ": ",
                      shortened(last_words, longest_failure))};
}

}  // namespace

bool BenchFailure::is_missing_api() const {
  Text exception = text;
  return consume(exception, "throws ") && (starts_with_any(exception, {"MissingM", "MissingField", "TypeLoad",
                                                                       "MethodAccess", "FieldAccess", "TypeAccess"}) ||
                                           (exception.starts_with("FileNotFound") && contains(exception, "assembly")));
}

BenchProcess::BenchProcess(const Command& command)
    : conversation_(command),
      folder_((fs::path(command.folder) / "").string()),
      most_megabytes_(command.most_megabytes) {}

// The folder is a temporary one, whose path would tell the reader of a report nothing but the user's name.
std::string BenchProcess::as_thrown(Text exception) const {
  return fmt::format("throws {}", shortened(replace_all(exception, folder_, ""), longest_failure));
}

void BenchProcess::ask(Text request) {
  if (!failure_) conversation_.send(request);
}

std::vector<Strings> BenchProcess::answer(Clock::time_point deadline) {
  std::vector<Strings> lines;
  while (!failure_) {
    const std::optional<std::string> line = conversation_.receive(deadline);
    if (!line) {
      failure_ = failure_of(conversation_.finish(deadline), most_megabytes_);
    } else if (line->starts_with("error\t")) {
      failure_ = {BenchFailure::Kind::threw, as_thrown(after(*line, "\t"))};
    } else if (!line->empty() && lines.emplace_back(fields_of(*line))[0] == "ok") {
      return lines;
    }
  }
  return {};
}

Strings BenchProcess::list_classes(Clock::time_point deadline) {
  ask("classes");
  Strings classes;
  for (const Strings& line : answer(deadline)) {
    if (line[0] == "class") classes.push_back(line.at(1));
  }
  return classes;
}

std::vector<ListedCase> BenchProcess::list_cases(const std::string& class_id, Clock::time_point deadline) {
  ask("cases\t" + class_id);
  std::vector<ListedCase> cases;
  for (const Strings& line : answer(deadline)) {
    if (line[0] == "case")
      cases.push_back(
          {{class_id, line.at(1), line.at(2), line.at(3), line.at(4)}, line.size() > 5 ? as_thrown(line[5]) : ""});
    if (line[0] != "job" || cases.empty()) continue;
    Environment& settings = cases.back().jobs.emplace_back();
    for (const std::string& entry : std::span(line).subspan(1))
      settings[std::string(before(entry, "="))] = after(entry, "=");
  }
  return cases;
}

void BenchProcess::start_sampling(const std::string& file, Clock::time_point deadline) {
  ask(fmt::format("sample\t{}\t{}", sampler_library().string(), file));
  answer(deadline);
}

void BenchProcess::begin_open(const CaseAddress& address) {
  ask(fmt::format("open\t{}\t{}\t{}\t{}\t{}", address.class_id, address.method, address.index, address.count,
                  address.name));
}

double BenchProcess::end_open(Clock::time_point deadline) { return std::max(1.0, number_at(answer(deadline), 1)); }

void BenchProcess::begin_run(double calls) { ask(fmt::format("run\t{:.0f}", calls)); }

SliceReport BenchProcess::end_run(Clock::time_point deadline) {
  const std::vector<Strings> lines = answer(deadline);
  size_t field = 0;
  const auto next = [&] { return number_at(lines, ++field); };
  // In the order of bench_host/OpenCase.cs, which braces keep to.
  return {{next(), next(), next(), next(), next(), next(), next()}, next(), next(), static_cast<int>(next())};
}

void BenchProcess::begin_close() { ask("close"); }
void BenchProcess::end_close(Clock::time_point deadline) { answer(deadline); }

bool BenchProcess::exit(Clock::time_point deadline) { return conversation_.finish(deadline).ok(); }

}  // namespace jitgate
