// Times the descriptor's kernels beside a tuned CSR product of the same generator.
#include <fmt/format.h>

#include <chrono>
#include <numeric>
#include <peps/peps.hpp>

#include "peps/compile/compiler.hpp"
#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/ordering.hpp"

namespace peps {
namespace {

// The transpose in compressed rows, so that threads gather and never contend: 32-bit indices, huge pages, shares of
// equal work, two running sums a row, and the machine's own instruction set.
class Csr {
 public:
  explicit Csr(const Descriptor& q)
      : size_(q.size()),
        values_(static_cast<std::size_t>(q.transitions) + size_),
        indices_(values_.size() / 2 + size_ / 2 + 2),
        columns_(reinterpret_cast<std::uint32_t*>(indices_.data())),
        first_(columns_ + values_.size()) {
    const auto for_each_entry = [&](const auto& visit) {
      for (std::size_t block = 0; block < q.blocks(); ++block) {
        q.for_each_transition(block, visit);
        for (std::size_t i = 0; i < q.size_of(block); ++i)
          visit(q.starts[block] + i, q.starts[block] + i, -q.exit_rate(block, i));
      }
    };
    std::vector<std::uint32_t> next(size_ + 1);
    for_each_entry([&](std::size_t, std::size_t target, double) { ++next[target + 1]; });
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::ranges::copy(next, first_);
    for_each_entry([&](std::size_t source, std::size_t target, double rate) {
      columns_[next[target]] = static_cast<std::uint32_t>(source);
      values_[next[target]++] = rate;
    });
  }

  void multiply(const Vector& x, Vector& y) const {
    constexpr std::size_t shares = 64;
    const auto boundary = [&](std::size_t share) {
      return std::lower_bound(first_, first_ + size_, values_.size() * share / shares) - first_;
    };
    tbb::parallel_for(std::size_t{0}, shares, [&](std::size_t share) {
      multiply_rows(boundary(share), boundary(share + 1), x.data(), y.data());
    });
  }

  [[nodiscard]] double bytes() const {
    return static_cast<double>((values_.size() + indices_.size()) * sizeof(double));
  }

 private:
  void multiply_rows(std::size_t first, std::size_t last, const double* x, double* __restrict y) const {
    const double* const values = values_.data();
    for (std::size_t row = first, e = first_[first]; row < last; ++row) {
      __builtin_prefetch(values + e + 256);
      __builtin_prefetch(values + e + 264);
      __builtin_prefetch(columns_ + e + 256);
      const std::size_t end = first_[row + 1];
      double even = 0;
      double odd = 0;
      for (; e + 1 < end; e += 2) {
        even += values[e] * x[columns_[e]];
        odd += values[e + 1] * x[columns_[e + 1]];
      }
      for (; e < end; ++e) even += values[e] * x[columns_[e]];
      y[row] = even + odd;
    }
  }

  std::size_t size_;
  Vector values_;
  Vector indices_;  // Room for the two arrays below.
  std::uint32_t* columns_;
  std::uint32_t* first_;
};

struct EventLoop {
  int threads;
  std::function<void()> run;
  double best = infinity;
};

// Kernels take turns, so that a noisy moment cannot favour one. Each keeps its best time.
void race(std::span<EventLoop> kernels) {
  constexpr int rounds = 7;
  constexpr int repeats = 3;
  for (int round = 0; round < rounds; ++round) {
    for (EventLoop& kernel : kernels) {
      Resources{.threads = kernel.threads}.run([&] {
        for (int i = 0; i < repeats; ++i) {
          const auto start = std::chrono::steady_clock::now();
          kernel.run();
          kernel.best =
              std::min(kernel.best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        }
      });
    }
  }
}

// Takes `MODEL NAME=VALUE ...`, and returns how many times as fast as CSR the product is.
double measure(std::span<const std::string> words) {
  Grid grid;
  std::string label = std::filesystem::path(words[0]).filename();
  for (const std::string& word : words.subspan(1)) {
    grid.add(word);
    label += ' ' + word;
  }
  const Network written = load(words[0]).network(grid[0]);
  const Network lumped = lump(written).network.value_or(written);
  const Resources resources;
  const Network network = rotate(lumped, best_rotation(StateSpace(lumped, resources), Use::products, resources));
  const StateSpace space(network, resources);
  const Descriptor q = Compiler(network, space.diagram(), resources).compile({space.reachable()});
  const Csr csr(q);
  PreciseVector precise{Vector(q.size())};
  Vector& x = precise.high;
  Vector y(q.size());
  Vector z(q.size());
  for (std::size_t i = 0; i < q.size(); ++i) x[i] = 1 + static_cast<double>(i % 17);
  csr.multiply(x, z);
  q.multiply({}, x, y);
  combine(z, {{1, &z}, {-1, &y}});
  if (!(norm(z) <= 1e-12 * norm(y))) throw LimitError("the two products differ");
  std::array<EventLoop, 7> kernels{{{2, [&] { csr.multiply(x, y); }},
                                    {2, [&] { q.multiply({}, x, y); }},
                                    {1, [&] { q.multiply({}, x, y); }},
                                    {2, [&] { q.multiply({Side::backward}, x, y); }},
                                    {2, [&] { q.sweep({}, x, y); }},
                                    {2, [&] { q.sweep({.order = Order::descending}, x, y); }},
                                    {2, [&] { q.multiply_precisely(Side::forward, precise, y, y); }}}};
  race(kernels);
  const auto states = static_cast<double>(q.size());
  const auto ns = [&](std::size_t kernel) { return kernels[kernel].best * 1e9 / states; };
  fmt::print(
      "| {} | {} | {:.0f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.1f} | {:.1f}x | {:.2f}x |\n",
      label, format_count(states), csr.bytes() / states, static_cast<double>(q.bytes()) / states, ns(0), ns(1), ns(3),
      ns(4), ns(5), ns(6), ns(0) / ns(1), ns(2) / ns(1));
  return ns(0) / ns(1);
}

}  // namespace
}  // namespace peps

int main(int argc, char** argv) {
  std::vector<std::vector<std::string>> models;
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    if (models.empty() || word.find('=') == std::string::npos) models.emplace_back();
    models.back().push_back(word);
  }
  if (models.empty()) {
    fmt::print(stderr, "usage: {} MODEL [NAME=VALUE ...] ...\n", argv[0]);
    return 2;
  }
  fmt::print(
      "Bytes and nanoseconds are for one state, on two threads.\n\n"
      "| Model | States | CSR bytes | Our bytes | CSR ns | Forward ns | Backward ns | Ascending sweep ns | Descending "
      "sweep ns "
      "| Precise ns | Against CSR | Against one thread |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  double logarithms = 0;
  for (const std::vector<std::string>& words : models) logarithms += std::log(peps::measure(words));
  fmt::print("\nGeometric mean against CSR: {:.2f}x\n", std::exp(logarithms / static_cast<double>(models.size())));
}
