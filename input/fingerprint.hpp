// A short name for some content. Stored sweeps hold it, so it must never change for the same content.
#pragma once

#include <cstdint>

#include <fmt/format.h>

#include <boost/crc.hpp>

namespace peps {

class Fingerprint {
 public:
  /// Line endings do not count.
  void add(std::string_view text) {
    for (const char byte : text) {
      if (byte != '\r') hash_.process_byte(byte);
    }
    hash_.process_byte(0);
  }

  /// After a letter for the kind of content.
  [[nodiscard]] std::string text(char kind) const { return fmt::format("{}{:016x}", kind, hash_.checksum()); }

 private:
  static constexpr std::uint64_t ecma_polynomial = 0x42F0E1EBA9EA3693;

  boost::crc_optimal<64, ecma_polynomial> hash_;
};

}  // namespace peps
