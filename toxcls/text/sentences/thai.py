"""Thai has no full stop, and puts the same space between sentences, clauses and names. The words beside it decide."""

import re
from collections.abc import Iterable
from itertools import pairwise

from toxcls.text.words import segmented

_THAI = re.compile("[ก-๛]")
_CLAUSE = re.compile(r"\S+")
_NEAR = 40
_MOST = 0.6  # of the spaces
_SHORTEST, _LONGEST_SENTENCE = 12, 330  # characters
_NEVER, _LIKELY, _CERTAIN, _SEVERAL = -20, 2, 7, 8  # sums of the weights below


def _by_word(table: dict[int, str]) -> dict[str, int]:
    return {word: weight for weight, words in table.items() for word in words.split()}


_AT_THE_END = _by_word(
    {
        4: "ครับ ค่ะ คะ จ้ะ จ๊ะ ไหม มั้ย หรือไม่ หรือเปล่า หรือยัง เหรอ เถอะ",
        2: "กล่าว กล่าวเสริม นะ เลย เท่านั้น อีกด้วย เช่นกัน อย่างไร อะไร ที่สุด แน่นอน มาก จริงๆ",
        1: "แล้ว ด้วย ได้ กัน นี้ มา ไป ขึ้น ลง อยู่ ไว้ อีก ครั้ง ดี ต่อไป",
        _NEVER: """
            ว่า ของ ที่ จะ และ กับ จาก ถึง ใน เป็น ให้ เช่น คือ มากกว่า กว่า สำหรับ โดย หรือ แต่ ซึ่ง เมื่อ แก่ แห่ง
            ต่อ ได้แก่ อาทิ ชื่อ ประมาณ เพราะ ก็ตาม นอกจากนี้ ดังนั้น จากนั้น ทั้งนี้ ต่อมา ตอนนี้ ขณะนี้ เดียวกัน นาย
            นาง ประธานาธิบดี
        """,
    }
)
_AT_THE_START = _by_word(
    {
        4: "อย่างไรก็ตาม อย่างไรก็ดี นอกจากนี้ นอกจากนั้น ทั้งนี้ ในขณะเดียวกัน ขณะเดียวกัน ก่อนหน้านี้ ขอบคุณ สวัสดี",
        3: "ฉัน ผม ดิฉัน พรุ่งนี้ วันนี้ เมื่อวาน ตอนนี้ ขณะนี้ ต่อมา",
        2: """
            เขา เธอ เรา พวกเขา พวกเรา คุณ มัน นี่ นั่น การ ความ ตำรวจ เจ้าหน้าที่ รัฐบาล ประธานาธิบดี นายก แหล่งข่าว
            จากนั้น หลังจากนั้น มีการ ตาม ถ้า หาก แม้ว่า ถึงแม้ว่า ทำไม ไม่มีใคร
        """,
        1: "นัก ชาว กลุ่ม ทุก หลาย บาง สิ่ง เด็ก",
        -1: "แต่ ใน จาก สำหรับ ส่วน โดย เมื่อ หลัง ก่อน ไม่ ด้วย ขณะ ในขณะ",
        _NEVER: """
            และ ที่ ซึ่ง กล่าว ได้ จะ ก็ ของ เป็น เพื่อ ว่า เช่น หรือ ทำให้ กับ ยัง รวม เพราะ เนื่องจาก จึง คือ ให้ ไป
            มา ถึง พร้อม เข้า สู่ นั่นคือ ตั้งแต่ ระหว่าง อย่าง ทั้ง สามารถ อาจ ควร คง เพิ่ง ต่าง ล้วน ได้แก่ อาทิ
            แม้กระทั่ง เกี่ยวกับ บน ณ กว่า ผู้ซึ่ง ผู้ที่ ๆ ล้าน เปอร์เซ็นต์ ปี วัย อายุ แห่ง กำลัง ถูก เคย ต้อง อยู่
            บอก จน จนกว่า จนถึง จนกระทั่ง แล้ว เขากล่าว เธอกล่าว เราก็ เขาก็ พวกเขาก็ ฉันก็ ผมก็ ฉันจึง เราจึง
        """,
    }
)
# A sentence that starts so has its main clause after the next space.
_LEADS_IN = re.compile(
    r"[\"“]?(?:แต่|และ)?(?:เมื่อ|ถ้า|หาก|แม้|ถึงแม้|หลัง|ก่อน|ใน|ตาม|จาก|สำหรับ|เนื่องจาก|ด้วย|ขณะ|ตอน|ระหว่าง|นอกจาก)"
)


def unmarked_ends(text: str, start: int, end: int) -> list[int]:
    """Where sentences start within a stretch that no mark divides.

    One likely space proves little, so a stretch is cut only if it is too long for a sentence, or most are likely.
    """
    if not _THAI.search(text, start, end):
        return []
    clauses = _CLAUSE.finditer(text, start, end)
    spaces = {after.start(): _evidence(before[0], after[0]) for before, after in pairwise(clauses)}
    likely = {at: evidence for at, evidence in spaces.items() if evidence >= _LIKELY}
    are_several = sum(likely.values()) >= _SEVERAL and len(likely) >= _MOST * len(spaces)
    is_paragraph = end - start > _LONGEST_SENTENCE or are_several
    return [at for at, evidence in likely.items() if is_paragraph or evidence >= _CERTAIN]


def _evidence(before: str, after: str) -> int:
    """That the space between two clauses ends a sentence."""
    last, first = before.rstrip("\"”'’)")[-_NEAR:], after.lstrip("\"“'‘")[:_NEAR]
    if not (last[-1:].isalnum() or _THAI.match(last[-1:])) or not first[:1].isalpha():
        return _NEVER
    endings = (last[word.start :] for word in reversed(segmented(last)))
    beginnings = (first[: word.end] for word in segmented(first))
    words = _weight(endings, _AT_THE_END) + _weight(beginnings, _AT_THE_START)
    # Names, numbers and the items of a list stand between spaces too.
    sides = (last, last[-1]), (first, first[0])
    shape = sum(len(clause) >= _SHORTEST if _THAI.match(edge) else -1 for clause, edge in sides)
    return words + shape - 2 * bool(_LEADS_IN.match(before)) - (after[0] in "\"“'‘")


def _weight(phrases: Iterable[str], weights: dict[str, int]) -> int:
    """Of the longest phrase that has one."""
    return [0, *(weights[each] for each in phrases if each in weights)][-1]
