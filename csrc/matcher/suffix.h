// Alone, 性 is "sex". Written on to another word it only makes a noun of it, as in 安全性, and ICU parts the two.
#pragma once

#include <string_view>

namespace toxcls {

constexpr std::u32string_view kSuffix = U"性";

// Model-written, with a space after each. After the first of these it is a word, but not after the second.
constexpr std::u32string_view kBeforeTheWord =
    U"的 和 与 與 或 及 跟 是 了 过 過 着 著 有 无 無 对 對 把 被 在 从 從 为 為 因 于 於 给 給 谈 談 聊 我 你 他 她 们 們 要 "
    U"喜欢 喜歡 讨厌 討厭 渴望 享受 追求 谈论 談論 讨论 討論 涉及 涉嫌 指控 进行 進行 发生 發生 遭受 提供 拒绝 拒絕 "
    U"の と は が を に も や な ";
constexpr std::u32string_view kBeforeTheSuffix =
    U"目的 饱和 飽和 亲和 親和 参与 參與 普及 可及 绝对 絕對 相对 相對 针对 針對 固有 私有 公有 稀有 显著 顯著 执着 "
    U"存在 内在 內在 潜在 潛在 服从 服從 依从 依從 人为 人為 行为 行為 排他 利他 重要 必要 ";

}  // namespace toxcls
