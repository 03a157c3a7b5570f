// What the library throws, and how a message points into a user's file.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace peps {

/// A text that a user wrote, under the name that messages give it.
struct Source {
  std::string name;
  std::string text;
};

/// A byte of a source. A default place is nowhere.
struct Place {
  std::shared_ptr<const Source> source;
  std::size_t offset = 0;
};

/// `file:line:column: severity: cause`, then the line, a caret and the fix, each where there is one.
std::string diagnostic(const Place& place, std::string_view severity, std::string_view cause,
                       std::string_view fix = {});

/// "did you mean 'x'?" for the candidate nearest to `name`; empty if none is near.
std::string suggestion(std::string_view name, std::span<const std::string> candidates);

/// Where `name` is among the names of some kind of thing. Throws `InputError` if it is not.
std::size_t index_of_name(std::string_view name, std::span<const std::string> names, std::string_view kind,
                          const Place& place = {});
[[noreturn]] void refuse_name(std::string_view name, std::span<const std::string> names, std::string_view kind,
                              const Place& place = {});

/// The base of all that the library throws. `what()` is the whole diagnostic.
class Error : public std::runtime_error {
 public:
  Error(const Place& place, std::string_view cause, std::string_view fix = {})
      : std::runtime_error(diagnostic(place, "error", cause, fix)) {}
  explicit Error(std::string_view cause, std::string_view fix = {}) : Error(Place{}, cause, fix) {}
};

/// The model or an option is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The question is sound, but has no answer within the tolerance, the memory or a limit.
class LimitError : public Error {
 public:
  using Error::Error;
};

/// The system takes in work faster than it can do it, so it has no long run.
class Unstable : public LimitError {
 public:
  using LimitError::LimitError;
};

/// The progress hook asked to stop.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace peps
