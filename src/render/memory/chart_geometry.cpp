#include "render/memory/chart_geometry.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include "base/strings.h"

namespace irlens::render::chart {
namespace {

using Kind = Buffer::Kind;

constexpr double kThinnestBand = 3;
constexpr std::size_t kMostBands = 2000;
// From the bottom: what lives longest comes first, so that little moves above it.
constexpr Kind kStackOrder[] = {Kind::state, Kind::input, Kind::output, Kind::activation,
                                Kind::scratch};

// A buffer of known size, in the columns from `begin` to before `end`.
struct Extent {
  const Buffer* buffer;
  double bytes;
  std::size_t begin;
  std::size_t end;

  double area() const { return bytes * static_cast<double>(end - begin); }
};

// Leaves the largest in `extents`, and returns the others.
std::vector<Extent> take_smallest(std::vector<Extent>& extents, double least_bytes) {
  const auto thin = std::ranges::stable_partition(extents, [&](const Extent& extent) {
                      return extent.bytes >= least_bytes;
                    }).begin();
  std::stable_sort(extents.begin(), thin,
                   [](const Extent& a, const Extent& b) { return a.area() > b.area(); });
  const auto cut = std::min(thin, extents.begin() + std::min(extents.size(), kMostBands));
  std::vector<Extent> smallest(cut, extents.end());
  extents.erase(cut, extents.end());
  return smallest;
}

void append_rectangle(std::string& path, int left, int top, int right, int bottom) {
  append(path, 'M', left, ' ', top, 'H', right, 'V', bottom, 'H', left, 'z');
}

bool overlaps(const Buffer& buffer, const Timeline& timeline) {
  return buffer.first_step <= timeline.last && buffer.last_step >= timeline.first;
}

// By column: the sum of `amount` over the extents that cover it.
template <class Amount>
std::vector<double> column_sums(std::span<const Extent> extents, std::size_t columns,
                                Amount amount) {
  std::vector<double> sums(columns + 1);
  for (const Extent& extent : extents) {
    sums[extent.begin] += amount(extent);
    sums[extent.end] -= amount(extent);
  }
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  sums.pop_back();
  return sums;
}

class Stack {
 public:
  Stack(const Timeline& timeline, const Scale& scale)
      : timeline_(timeline), scale_(scale), filled_(timeline.shown.size()) {}

  // `bytes` has a size for each column from `begin` on.
  Band push(const Buffer* buffer, Kind kind, std::size_t begin, std::span<const double> bytes) {
    const std::size_t end = begin + bytes.size();
    Band band{buffer, kind};
    int y = scale_.y(filled_[begin]);
    append(band.path, 'M', timeline_.x(begin), ' ', y);
    const auto follow = [&](std::size_t column, std::size_t edge) {
      if (const int next = scale_.y(filled_[column]); next != y)
        append(band.path, 'H', timeline_.x(edge), 'V', y = next);
    };
    for (std::size_t column = begin; column < end; ++column) {
      follow(column, column);
      if (column == timeline_.peak_column)
        band.y_at_peak = scale_.y(filled_[column] + bytes[column - begin] / 2);
      filled_[column] += bytes[column - begin];
    }
    append(band.path, 'H', timeline_.x(end));
    for (std::size_t column = end; column-- > begin;) follow(column, column + 1);
    append(band.path, 'H', timeline_.x(begin), 'z');
    return band;
  }

 private:
  const Timeline& timeline_;
  const Scale& scale_;
  std::vector<double> filled_;
};

// The pixels that any of the extents covers, from a table of differences.
std::string covered_pixels(std::span<const Extent> extents, const Timeline& timeline,
                           const Scale& scale) {
  const std::size_t rows = scale.height + 2;
  std::vector<int> changes((timeline.shown.size() + 1) * rows);
  for (const Extent& extent : extents) {
    const auto offset = static_cast<double>(extent.buffer->offset);
    const int top = scale.y(offset + extent.bytes) - scale.top;
    const int bottom = std::max(top + 1, scale.y(offset) - scale.top);
    ++changes[extent.begin * rows + top];
    --changes[extent.begin * rows + bottom];
    --changes[extent.end * rows + top];
    ++changes[extent.end * rows + bottom];
  }
  std::string path;
  for (std::size_t column = 0; column < timeline.shown.size(); ++column) {
    int depth = 0;
    int start = 0;
    for (std::size_t line = 0; line < rows; ++line) {
      const int change = changes[column * rows + line];
      changes[(column + 1) * rows + line] += change;
      const int y = scale.top + static_cast<int>(line);
      if (depth == 0) start = y;
      depth += change;
      if (depth == 0 && change != 0)
        append_rectangle(path, timeline.x(column), start, timeline.x(column + 1), y);
    }
  }
  return path;
}

}  // namespace

Timeline::Timeline(const Lifetimes& lifetimes, std::size_t first_step, std::size_t last_step)
    : first(first_step), last(last_step) {
  const std::vector<std::uint64_t>& live = lifetimes.live_bytes;
  shown.resize(std::min<std::size_t>(last - first + 1, kPlotWidth));
  // Among equals, the step that `stats` names is the peak.
  const auto height = [&](std::size_t step) {
    return std::pair(live[step], step == lifetimes.peak_step);
  };
  for (std::size_t step = first; step <= last; ++step) {
    const std::size_t column = column_around(step);
    if (step == first || column != column_around(step - 1) || height(step) > height(shown[column]))
      shown[column] = step;
  }
  peak_column = std::ranges::max_element(shown, {}, height) - shown.begin();
}

int Timeline::x(std::size_t column) const {
  return kPlotLeft + static_cast<int>(column * kPlotWidth / shown.size());
}

std::size_t Timeline::column_from(std::size_t step) const {
  return std::ranges::lower_bound(shown, step) - shown.begin();
}

std::size_t Timeline::column_around(std::size_t step) const {
  return (std::clamp(step, first, last) - first) * shown.size() / (last - first + 1);
}

int Scale::y(double amount) const {
  return top + height -
         static_cast<int>(std::lround(std::clamp<double>(pixels(amount), 0, height)));
}

std::vector<Band> stacked_bands(const Lifetimes& lifetimes, const Timeline& timeline,
                                const Scale& scale) {
  std::vector<Extent> extents;
  for (const Buffer& buffer : lifetimes.buffers) {
    const Extent extent{&buffer, static_cast<double>(buffer.bytes.value_or(0)),
                        timeline.column_from(buffer.first_step),
                        timeline.column_from(buffer.last_step + 1)};
    if (extent.bytes > 0 && extent.begin < extent.end) extents.push_back(extent);
  }
  const std::vector<Extent> smallest = take_smallest(extents, kThinnestBand / scale.pixels(1));
  std::ranges::sort(extents, [](const Extent& a, const Extent& b) {
    return std::tie(b.end, a.begin, a.buffer) < std::tie(a.end, b.begin, b.buffer);
  });
  Stack stack(timeline, scale);
  std::vector<Band> bands;
  for (const Kind kind : kStackOrder) {
    for (const Extent& extent : extents) {
      if (extent.buffer->kind != kind) continue;
      bands.push_back(stack.push(extent.buffer, kind, extent.begin,
                                 std::vector(extent.end - extent.begin, extent.bytes)));
    }
    const std::vector<double> rest = column_sums(
        smallest, timeline.shown.size(),
        [&](const Extent& extent) { return extent.buffer->kind == kind ? extent.bytes : 0; });
    if (std::ranges::max(rest) > 0) bands.push_back(stack.push(nullptr, kind, 0, rest));
  }
  return bands;
}

std::vector<Band> placed_bands(const Lifetimes& lifetimes, std::size_t arena,
                               const Timeline& timeline, const Scale& scale) {
  std::vector<Extent> extents;
  for (const Buffer& buffer : lifetimes.buffers) {
    const auto bytes = static_cast<double>(buffer.bytes.value_or(0));
    if (buffer.arena != arena || bytes == 0 || !overlaps(buffer, timeline)) continue;
    extents.push_back({&buffer, bytes, timeline.column_around(buffer.first_step),
                       timeline.column_around(buffer.last_step) + 1});
  }
  std::vector<Extent> smallest = take_smallest(extents, kThinnestBand / scale.pixels(1));
  std::vector<Band> bands;
  for (const Kind kind : kStackOrder) {
    const auto others = std::ranges::partition(
        smallest, [&](const Extent& extent) { return extent.buffer->kind == kind; });
    if (others.begin() == smallest.begin()) continue;
    bands.push_back(
        {nullptr, kind, covered_pixels({smallest.begin(), others.begin()}, timeline, scale)});
  }
  const std::size_t peak = timeline.shown[timeline.peak_column];
  for (const Extent& extent : extents) {
    const Buffer& buffer = *extent.buffer;
    const auto offset = static_cast<double>(buffer.offset);
    Band& band = bands.emplace_back(Band{&buffer, buffer.kind});
    append_rectangle(band.path, timeline.x(extent.begin), scale.y(offset + extent.bytes),
                     timeline.x(extent.end), scale.y(offset));
    if (buffer.first_step <= peak && peak <= buffer.last_step)
      band.y_at_peak = scale.y(offset + extent.bytes / 2);
  }
  return bands;
}

std::string unknown_strip(const Lifetimes& lifetimes, const Timeline& timeline, int top,
                          int height) {
  std::vector<Extent> extents;
  for (const Buffer& buffer : lifetimes.buffers) {
    if (buffer.bytes || !overlaps(buffer, timeline)) continue;
    extents.push_back({&buffer, 0, timeline.column_around(buffer.first_step),
                       timeline.column_around(buffer.last_step) + 1});
  }
  const std::vector<double> counts =
      column_sums(extents, timeline.shown.size(), [](const Extent&) { return 1; });
  std::string path;
  for (std::size_t begin = 0, end = 0; begin < counts.size(); begin = end + 1) {
    end = std::find(counts.begin() + begin, counts.end(), 0) - counts.begin();
    if (end > begin) append_rectangle(path, timeline.x(begin), top, timeline.x(end), top + height);
  }
  return path;
}

}  // namespace irlens::render::chart
