// What counts as UTF-8, a character at a time.
#pragma once

#include <algorithm>
#include <cstdint>

namespace toxcls {

constexpr char32_t kInvalid = 0x110000, kUnfinished = 0x110001;

inline bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }
inline bool is_lead(uint8_t byte) { return byte >= 0xC2 && byte <= 0xF4; }
inline int continuations_after(uint8_t lead) { return lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1; }

// Moves `at` past one character, or gives kInvalid.
inline char32_t next_character(const uint8_t*& at, const uint8_t* end) {
  const uint8_t lead = *at++;
  if (lead < 0x80) return lead;
  char32_t code = lead;
  const auto take = [&] { return at != end && is_continuation(*at) && (code = code << 6 | (*at++ & 0x3F)); };
  if (!is_lead(lead) || !take()) return kInvalid;
  if (lead < 0xE0) return code & 0x7FF;
  if (!take()) return kInvalid;
  if (lead < 0xF0) return (code &= 0xFFFF) < 0x800 || code >> 11 == 0xD800 >> 11 ? kInvalid : code;
  return !take() || (code &= 0x1FFFFF) < 0x10000 ? kInvalid : std::min(code, kInvalid);
}

// Collects a character whose bytes arrive one by one.
class PartialCharacter {
 public:
  bool begun() const { return size_; }
  // Differs for different bytes.
  uint32_t key() const { return uint32_t{bytes_[0]} << 16 | bytes_[1] << 8 | bytes_[2]; }

  // Gives kUnfinished, or else what `next_character` gives, and is then empty again.
  char32_t add(uint8_t byte) {
    if (size_ ? size_ < continuations_after(bytes_[0]) : is_lead(byte)) {
      bytes_[size_++] = byte;
      return kUnfinished;
    }
    uint8_t whole[] = {bytes_[0], bytes_[1], bytes_[2], 0};
    whole[size_] = byte;
    const uint8_t *at = whole, *end = whole + size_ + 1;
    *this = {};
    return next_character(at, end);
  }

 private:
  uint8_t bytes_[3] = {};
  uint8_t size_ = 0;
};

}  // namespace toxcls
