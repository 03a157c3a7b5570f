#include "study/output.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>
#include <system_error>

#include "peps/base/error.hpp"

namespace peps {

namespace fs = std::filesystem;

Output::Output(const std::string& path, std::function<void(std::string_view)> warn)
    : path_(path), warn_(std::move(warn)) {
  if (path.empty()) {
    stream_.rdbuf(&file_.emplace(dup(STDOUT_FILENO)));
    return;
  }
  std::error_code ignored;
  if (fs::is_regular_file(path_, ignored)) {
    path_ = fs::canonical(path_);
    draft_ = path_;
    while (fs::exists(draft_) && !fs::is_empty(draft_)) draft_.concat(".partial");
  } else if (!fs::exists(fs::symlink_status(path_, ignored))) {
    draft_ = path_;
  }
  constexpr mode_t for_all = 0666;
  const int opened = open((draft_.empty() ? path_ : draft_).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, for_all);
  if (opened < 0) throw InputError(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
  stream_.rdbuf(&file_.emplace(opened));
}

Output::~Output() {
  std::error_code ignored;
  if (draft_.empty()) return;
  if (!keeps_) {
    fs::remove(draft_, ignored);
  } else if (draft_ != path_ && warn_) {
    warn_(fmt::format("warning: {} is unchanged, and the finished rows are in {}", path_.string(), draft_.string()));
  }
}

void Output::finish_part(bool is_good) {
  if (file_->pubsync() == 0) {
    keeps_ = keeps_ || is_good;
    return;
  }
  throw Error(fmt::format("cannot write {}: {}", path_.empty() ? "the output" : path_.string(),
                          std::generic_category().message(errno)));
}

void Output::commit() {
  if (!keeps_) return;
  if (!draft_.empty() && draft_ != path_) {
    fs::permissions(draft_, fs::status(path_).permissions());
    fs::rename(draft_, path_);
  }
  draft_.clear();
}

void write_file(const std::string& path, std::string_view text) {
  Output output(path);
  output.stream() << text;
  output.finish_part(true);
  output.commit();
}

}  // namespace peps
