#include "chart.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bench {
namespace {

// In pixels.
constexpr double label_width = 190, width_of_one = 320, row_height = 18, top = 48;
constexpr double longest_bar = 1.5; // as a ratio

std::string text_at(double x, double y, const char* anchor, std::string text) {
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == '<' || letter == '&'; }, ' ');
  return fmt::format("<text x='{:.0f}' y='{}' text-anchor='{}'>{}</text>\n", x, y, anchor, text);
}

std::string box_at(double x, double y, double width, double height, const char* colour) {
  return fmt::format("<rect x='{:.0f}' y='{}' width='{:.0f}' height='{}' fill='{}'/>\n", x, y, width, height,
                     colour);
}

} // namespace

std::string chart_of(const std::string& machine, const std::vector<row>& rows) {
  const double width = label_width + longest_bar * width_of_one + 50;
  std::string bars;
  double y = top;
  for (const row& measured : rows) {
    if (measured.unit != "us" || measured.theirs == 0) continue;
    const bool misses = measured.target != no_target && measured.ratio() > measured.target;
    bars += text_at(label_width - 8, y + 11, "end", measured.name);
    bars += box_at(label_width, y, std::min(measured.ratio(), longest_bar) * width_of_one, row_height - 4,
                   misses ? "#d9822b" : "#3b78b5");
    bars += text_at(width - 8, y + 11, "end", fmt::format("{:.2f}", measured.ratio()));
    y += row_height;
  }
  return fmt::format(
             "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
             "font-size='12'>\n",
             width, y + 8) +
         box_at(0, 0, width, y + 8, "white") +
         text_at(8, 18, "start",
                 "Sheaf's time over the baseline's on " + machine + ". Orange misses its target.") +
         bars + box_at(label_width + width_of_one, top - 6, 1, y - top + 6, "black") +
         text_at(label_width + width_of_one, top - 10, "middle", "equal") + "</svg>\n";
}

} // namespace bench
