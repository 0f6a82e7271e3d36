#include "text/disguises.h"

namespace toxcls {

char32_t shown_letter(char32_t code) {
  if (code >= 0x1F110) {
    for (const char32_t first : {0x1F110, 0x1F150, 0x1F170, 0x1F1E6}) {
      if (code - first < 26) return U'a' + (code - first);
    }
    return 0;
  }
  if (code - U'⒜' < 26) return U'a' + (code - U'⒜');
  const bool may_be_small_capital = code - 0x260 < 0x40 || code - 0x1D00 < 0x30 || code - 0xA730 < 0x80;
  if (!may_be_small_capital) return code == kBorrowedF ? U'f' : 0;
  const size_t at = std::u32string_view(U"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ").find(code);
  return at < 26 ? U'a' + static_cast<char32_t>(at) : 0;
}

bool is_real_flag(char32_t first, char32_t second) {
  // For each first letter, the second letters of the regions that have a flag.
  static constexpr std::u32string_view kRegions[] = {
      U"cdefgilmoqrstuwxz", U"abdefghijlmnoqrstvwyz", U"acdfghiklmnopqruvwxyz", U"egjkmoz", U"aceghrstu", U"ijkmor",
      U"abdefghilmnpqrstuwy", U"kmnrtu", U"cdelmnoqrst", U"emop", U"eghimnprwyz", U"abcikrstuvy",
      U"acdefghklmnopqrstuvwxyz", U"acefgilopruz", U"m", U"aefghklmnrstwy", U"a", U"eosuw", U"abcdeghijklmnorstvxyz",
      U"acdfghjklmnortvwz", U"agmnsyz", U"aceginu", U"fs", U"k", U"et", U"amw"};
  return is_in(kRegions[first - U'a'], second);
}

}  // namespace toxcls
