// The library's messages name the command line's options. These are the same in Python's terms.
#include <regex>

#include "bindings.hpp"

namespace peps::python {

std::string in_python_terms(std::string_view message) {
  static const std::array<std::pair<std::regex, const char*>, 7> spellings{{
      {std::regex("-D (\\S+)=1$"), "$1=1"},
      {std::regex("'peps (makespan|platform)', or (load_\\w+)"), "$2()"},
      {std::regex("'(?:peps )?(solve|sample|simulate|check)'(?=$|[ ,;])"), "$1()"},
      {std::regex("--marginals"), "marginals=True"},
      {std::regex("--phases N"), "phases=N"},
      {std::regex("--platform file"), "platform file"},
      {std::regex("--(time|processors|platform|durations|transfers|precision)\\b"), "$1="},
  }};
  constexpr std::size_t longest_line = 1000;  // Longer ones are the user's own text, and would strain the search.
  std::string reworded;
  for (std::size_t first = 0, end = 0; first <= message.size(); first = end + 1) {
    end = std::min(message.find('\n', first), message.size());
    std::string line(message.substr(first, end - first));
    // The line that a caret points at is the user's own too.
    const std::size_t next = message.find_first_not_of(' ', end + 1);
    const bool is_quoted = next != std::string_view::npos && message[next] == '^';
    for (const auto& [theirs, ours] : spellings) {
      if (!is_quoted && line.size() < longest_line) line = std::regex_replace(line, theirs, ours);
    }
    for (const auto& [source, ours] :
         {std::pair<std::string_view, std::string_view>{"--result:", "<result>:"}, {"-D:", "<value>:"}}) {
      if (line.starts_with(source)) line.replace(0, source.size(), ours);
    }
    reworded.append(first == 0 ? "" : "\n").append(line);
  }
  return reworded;
}

}  // namespace peps::python
