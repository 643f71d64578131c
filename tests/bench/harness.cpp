#include "harness.hpp"

#include "chart.hpp"

#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

constexpr std::size_t fewest_rounds = 5;
constexpr std::size_t most_rounds = 2001;
constexpr std::chrono::milliseconds time_for_a_row{400};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// The side that goes first changes each round, so that none always follows the same other.
std::vector<double> interleaved_medians(const std::vector<sample>& sides) {
  for (const sample& warm_up : sides) warm_up();
  std::vector<std::vector<double>> times(sides.size());
  const auto end = std::chrono::steady_clock::now() + time_for_a_row;
  for (std::size_t round = 0;
       round < fewest_rounds || (round < most_rounds && std::chrono::steady_clock::now() < end); ++round) {
    for (std::size_t turn = 0; turn < sides.size(); ++turn) {
      const std::size_t side = (round + turn) % sides.size();
      times[side].push_back(sides[side]());
    }
  }
  std::vector<double> medians(sides.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

const char* verdict(const row& measured) {
  if (!measured.is_correct) return "WRONG";
  if (measured.target == no_target) return "";
  return measured.ratio() <= measured.target ? "met" : "missed";
}

std::string number(double value, const char* absent) {
  return value == 0 ? absent : (std::ostringstream{} << std::fixed << std::setprecision(3) << value).str();
}

void print_line(const std::string& name, const std::string& ours, const std::string& theirs,
                const std::string& unit, const std::string& ratio, const std::string& target,
                const char* outcome, const std::string& baseline_name) {
  std::printf("%-30s %12s %12s %-5s %6s %6s %-6s %s\n", name.c_str(), ours.c_str(), theirs.c_str(),
              unit.c_str(), ratio.c_str(), target.c_str(), outcome, baseline_name.c_str());
  std::fflush(stdout);
}

} // namespace

report::report(int argc, char** argv, int own_arguments) {
  for (int index = 1 + own_arguments; index < argc; ++index) {
    const std::string argument = argv[index];
    if (argument == "--json" && index + 1 < argc) {
      json_path_ = argv[++index];
    } else if (argument == "--chart" && index + 1 < argc) {
      chart_path_ = argv[++index];
    } else if (argument == "--long") {
      is_long_ = true;
    } else if (argument[0] != '-') {
      filters_.push_back(argument);
    } else {
      std::fprintf(stderr, "usage: %s [--json FILE] [--chart FILE.svg] [--long] [PART_OF_A_ROW_NAME...]\n",
                   argv[0]);
      std::exit(2);
    }
  }
}

void report::describe(const std::string& machine) {
  machine_ = machine;
  std::printf("# %s\n", machine.c_str());
  print_line("row", "Sheaf", "baseline", "unit", "ratio", "target", "", "baseline is");
}

bool report::wants(const std::string& name) const {
  return filters_.empty() || std::any_of(filters_.begin(), filters_.end(), [&](const std::string& filter) {
           return name.find(filter) != std::string::npos;
         });
}

double report::compare(const std::string& name, double target, const sample& ours,
                       const std::vector<baseline>& baselines, const std::function<bool()>& check) {
  if (!wants(name)) return 0;
  std::vector<sample> sides{ours};
  for (const baseline& other : baselines) sides.push_back(other.run);
  const std::vector<double> medians = interleaved_medians(sides);

  row measured{name, target, medians[0], 0, ""};
  for (std::size_t index = 0; index < baselines.size(); ++index) {
    if (index > 0 && medians[index + 1] >= measured.theirs) continue;
    measured.theirs = medians[index + 1];
    measured.baseline_name = baselines[index].name;
  }
  measured.is_correct = check();
  add(measured);
  return baselines.empty() ? 0 : measured.ratio();
}

void report::add(const row& measured) {
  rows_.push_back(measured);
  print_line(measured.name, number(measured.ours, "0"), number(measured.theirs, ""), measured.unit,
             measured.theirs == 0 ? "" : number(measured.ratio(), "0"), number(measured.target, ""),
             verdict(measured), measured.baseline_name);
}

int report::finish() const {
  if (rows_.empty()) {
    std::fprintf(stderr, "no row has such a name\n");
    return 2;
  }
  if (!json_path_.empty()) {
    std::ofstream json{json_path_};
    json << "{\"machine\": " << std::quoted(machine_) << ", \"rows\": [";
    for (const row& measured : rows_)
      json << (&measured == rows_.data() ? "\n" : ",\n") << "  {\"name\": " << std::quoted(measured.name)
           << ", \"unit\": " << std::quoted(measured.unit) << ", \"sheaf\": " << measured.ours
           << ", \"baseline\": " << number(measured.theirs, "null")
           << ", \"baseline_name\": " << std::quoted(measured.baseline_name)
           << ", \"ratio\": " << (measured.theirs == 0 ? "null" : number(measured.ratio(), "0"))
           << ", \"target\": " << number(measured.target, "null") << ", \"correct\": " << std::boolalpha
           << measured.is_correct << "}";
    if (!(json << "\n]}\n").flush()) {
      std::fprintf(stderr, "cannot write %s\n", json_path_.c_str());
      return 2;
    }
  }
  if (!chart_path_.empty() && !(std::ofstream{chart_path_} << chart_of(machine_, rows_)).flush()) {
    std::fprintf(stderr, "cannot write %s\n", chart_path_.c_str());
    return 2;
  }
  return std::all_of(rows_.begin(), rows_.end(), [](const row& measured) { return measured.is_correct; }) ? 0
                                                                                                          : 1;
}

bool succeeds(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0) waitpid(child, &status, 0);
  return status == 0;
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double resident_bytes() {
  double mapped = 0;
  double resident = 0;
  std::ifstream{"/proc/self/statm"} >> mapped >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

} // namespace bench
