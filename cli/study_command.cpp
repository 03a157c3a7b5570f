// Every command that answers a study: its rows, and the files that go with them.
#include <fmt/format.h>

#include "commands.hpp"
#include "state_writer.hpp"
#include "study/store.hpp"
#include "study/subject.hpp"
#include "table_writer.hpp"

namespace peps::cli {
namespace {

std::vector<Row> answer_point(Study& study, const Parameters& parameters, Terminal& terminal) {
  std::vector<Row> rows = study.rows(parameters);
  for (const std::string& warning : rows[0].solution.warnings) terminal.say(warning);
  if (rows[0].status != Status::ok) terminal.say(rows[0].message);
  terminal.clear();
  return rows;
}

Status resume(Job& job, Study& study) {
  Store store(job.to.output, study,
              job.to.format == Format::csv ? std::optional(Columns(study, job.grid)) : std::nullopt);
  return job.for_each_point([&](const Parameters& parameters) {
    if (const std::optional<Status> held = store.status_of(parameters)) {
      if (held != Status::ok)
        job.terminal.say("warning: " + job.to.output +
                         " holds points that failed; remove their rows to try them again");
      return *held;
    }
    const std::vector<Row> rows = answer_point(study, parameters, job.terminal);
    std::vector<std::string> lines;
    for (const Row& row : rows) lines.push_back(store.line_of(row));
    store.add(lines);
    return rows[0].status;
  });
}

class RowWriter {
 public:
  RowWriter(const Job& job, const Study& study)
      : job_(job), study_(study), output_(job.to.output, job.terminal.sayer()) {}

  // The failure of a lone point is only a message.
  void write(std::span<const Row> rows) {
    const bool is_ok = rows[0].status == Status::ok;
    if (is_ok || job_.grid.size() > 1) write_text(rows);
    output_.finish_part(is_ok);
  }

  void commit() {
    if (table_) output_.stream() << table_->notes();
    output_.finish_part(false);
    output_.commit();
  }

 private:
  void write_text(std::span<const Row> rows) {
    std::ostream& out = output_.stream();
    if (job_.to.format == Format::json) {
      for (const Row& row : rows) out << json_line(to_json(row, study_));
    } else if (job_.to.format == Format::csv) {
      if (!columns_) out << settle_columns(rows).csv_header();
      for (const Row& row : rows) out << columns_->csv_row(row);
    } else if (job_.grid.size() == 1 && rows.size() == 1) {
      out << study_.subject().page(rows[0]);
    } else {
      if (!table_) table_.emplace(study_, settle_columns(rows));
      out << table_->lines(rows);
    }
  }

  // A scenario's are found by reading it again, which one point does not need.
  const Columns& settle_columns(std::span<const Row> rows) {
    return job_.grid.size() == 1 && rows[0].forecast ? columns_.emplace(study_, rows)
                                                     : columns_.emplace(study_, job_.grid);
  }

  const Job& job_;
  const Study& study_;
  Output output_;
  std::optional<Columns> columns_;
  std::optional<TableWriter> table_;
};

// A model's states all go in one file. A schedule or a trace has a file for each row.
class Attachments {
 public:
  Attachments(const Job& job, const Study& study, bool saves_states) : job_(job), subject_(study.subject()) {
    if (saves_states) states_.emplace(saved_.emplace(job.to.save, job.terminal.sayer()).stream(), job.resources);
  }

  void write(std::span<const Row> rows) {
    const bool is_alone = job_.grid.size() == 1 && rows.size() == 1 && !job_.to.numbers_files;
    for (const Row& row : rows) {
      ++written_;
      if (row.status != Status::ok) continue;
      if (states_) states_->write(row);
      if (!states_ && !job_.to.save.empty()) write_file(path_for(job_.to.save, is_alone), subject_.schedule(row));
      if (!job_.to.trace.empty()) write_file(path_for(job_.to.trace, is_alone), subject_.trace(row));
    }
    if (saved_) saved_->finish_part(rows[0].status == Status::ok);
  }

  void commit() {
    if (saved_) saved_->commit();
  }

 private:
  // The row's number goes before the name's ending, after that of any shard.
  [[nodiscard]] std::string path_for(const std::filesystem::path& path, bool is_alone) const {
    if (is_alone) return path;
    const std::string shard = job_.shard.count > 1 ? fmt::format("-{}", job_.shard.index) : "";
    return path.parent_path() /
           fmt::format("{}{}-{}{}", path.stem().string(), shard, written_, path.extension().string());
  }

  const Job& job_;
  const Subject& subject_;
  std::optional<Output> saved_;
  std::optional<StateWriter> states_;
  std::size_t written_ = 0;
};

}  // namespace

Status run_study(Job& job, Study& study) {
  if (job.to.resumes) return resume(job, study);
  RowWriter writer(job, study);
  Attachments attachments(job, study, study.question().options.distribution);
  const Status status = job.for_each_point([&](const Parameters& parameters) {
    const std::vector<Row> rows = answer_point(study, parameters, job.terminal);
    writer.write(rows);
    attachments.write(rows);
    return rows[0].status;
  });
  writer.commit();
  attachments.commit();
  return status;
}

}  // namespace peps::cli
