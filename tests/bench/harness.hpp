// Measures rows, prints them as a table, and writes them as JSON. See doc/performance.md.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace bench {

// Does the work once and gives its cost in microseconds.
using sample = std::function<double()>;

template <class Work> double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// The cost of one `step` in a batch of `count`, which `finish` waits for.
template <class Step, class Finish> sample batch_of(int count, Step step, Finish finish) {
  return [=] {
    return microseconds_of([&] {
             for (int done = 0; done < count; ++done) step();
             finish();
           }) /
           count;
  };
}

// Each side's idle threads spin for a while, so the other's start only after a pause and a warm-up.
inline sample after_warm_up(const std::function<void()>& work) {
  return [=] {
    std::this_thread::sleep_for(std::chrono::milliseconds{3});
    work();
    return microseconds_of(work);
  };
}

struct baseline {
  std::string name;
  sample run;
};

inline constexpr double no_target = 0;

struct row {
  std::string name;
  double target = no_target; // the highest ratio that passes
  double ours = 0;
  double theirs = 0; // zero without a baseline
  std::string baseline_name;
  std::string unit = "us";
  bool is_correct = true;

  double ratio() const { return ours / theirs; }
};

class report {
public:
  // Takes [--json FILE] [--chart FILE] [--long] [FILTER...]. Other programs' arguments come first, in
  // `own_arguments`.
  report(int argc, char** argv, int own_arguments = 0);

  void describe(const std::string& machine);
  bool wants(const std::string& name) const;
  bool is_long() const { return is_long_; }

  // Samples all sides in turn, equally often, and adds their medians. The fastest baseline counts.
  // `check` runs last and says whether the results were right. Gives the ratio; zero if filtered out.
  double compare(const std::string& name, double target, const sample& ours,
                 const std::vector<baseline>& baselines, const std::function<bool()>& check);
  void add(const row& measured);

  // The exit status: nonzero if a result was wrong. A missed target is only shown.
  int finish() const;

private:
  std::vector<std::string> filters_;
  std::string json_path_, chart_path_, machine_;
  bool is_long_ = false;
  std::vector<row> rows_;
};

// Runs a program, given by its path, to its end.
bool succeeds(std::vector<std::string> command);

double resident_bytes();
double heap_bytes();

} // namespace bench
