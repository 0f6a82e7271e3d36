"""Each text has a bar where it is cut."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toxcls.text.punctuation import SENTENCE_END, ends_sentence
from toxcls.text.sentences import split_sentences

CASES = {
    "en": [
        "It rains. |Does it? |Yes! |Take a coat.",
        "Dr. Lee and Sen. Park met J. K. Smith at 5 p.m. on Oct. 3, at No. 10.",
        "She moved to the U.S. |Then she joined the U.S. Navy.",
        "We chose plan B. |It failed. |iPhones sold well.",
        "See example.org/a?b=1 for 3.14 reasons.",
        "1. Open the file. |2. Save it.",
        "Yahoo! said so, etc. and so on... and on.",
        "it was late. |we went home",
        '"It is cold. |Go home." |She left.',
        'She said: "It is cold. |Go home."',
        '"Go home!" Ann said. |"Why?" he asked.',
        'The film "Stop! Or Else" was long (too long. Really) for us.',
        "A title\n\n|A line that\nwraps",
        "  ... Well. |So be it. :) ",
    ],
    "fr": [
        "M. Adams est venu.",
        "MM. Roux et Blanc ont vu Mme Petit. |Elle dort.",
        "« Tu viens ? » demanda-t-il. |« Oui\u00a0!\u00a0» |Il sourit.",
    ],
    "fr-CA": ["Me. Roux plaide. |Il gagne."],
    "de": [
        "Am 3. Mai kam er.",
        "Zum 100. Geburtstag kam z. B. Ludwig XIV. nicht. |Schade.",
        "Das war 2018. |Peter wurde 30. |Er feierte.",
        "Das Spiel endete 2:1. |Bayern siegte.",
    ],
    "tr": ["Ali 2. Dünya Savaşı'nı ve 19. yüzyılı anlattı. |Sonra gitti."],
    "hu": ["A 2. Magyar Hadsereg elindult. |Hideg volt."],
    "es": ["La Sra. Ruiz vive en EE. UU. desde 2001. |¿Y tú?"],
    "it": ["Il dott. Rossi saluta il sig. Bianchi. |Va bene."],
    "pl": ["Mieszka na ul. Długiej. |Tak."],
    "ru": ["В церкви Св. Анны пел А. С. Иванов. |Он устал."],
    "el": ["Τι κάνεις; |Καλά."],
    "ar": ["وصل د. أحمد أمس. |هل رأيته؟ |نعم."],
    "hi": ["डॉ. ए. के. शर्मा आए। |वे थके थे।"],
    "ta": ["திரு. கே. ராமன் வந்தார். |அவர் பேசினார்."],
    "ja": ["雨です。|寒いですか？|はい。", "「寒い。」と彼は言った。|ところが暑かった。"],
    "zh": ["下雨了。|“冷吗？”他问。|我读了《你好！世界》这本书。"],
    "ko": ['비가 온다. |"춥습니다." 라고 그가 말했다.'],
    "my": [
        "သူ၏ အမေသည် ဈေးသို့ သွား၍ ငါး ဝယ်သည်။",
        "မိုးရွာသည်။ |“အေးတယ်။” ဟု သူက ပြောသည်။ |ဟုတ်တယ်။",
        "၁။ စာအုပ်ကို ဖွင့်ပါ။",
    ],
    "km": ["ខ្ញុំទៅផ្សារ។ |គាត់ទិញត្រី សាច់ ។ល។ នៅទីនោះ។|ថ្ងៃនេះក្ដៅ។"],
    "bo": ["ང་ཁྲོམ་ལ་ཕྱིན་ནས། ཤ་ཉོས་པ་ཡིན། |དེ་རིང་གནམ་གཤིས་ཡག་པོ་འདུག |ཁོང་དགེ་རྒན་རེད། །"],
    "th": [
        "วันนี้อากาศดีมาก |ฉันจะไปตลาดกับแม่ |เราจะซื้อผลไม้และผัก |หลังจากนั้นเราจะกลับบ้าน",
        "เมื่อฝนหยุดตกแล้ว เราจะซื้อมะม่วง กล้วย และส้ม 3 กิโลกรัม ที่ตลาด",
        "ดร. สมชาย กล่าวว่า เขาเกิดเมื่อ พ.ศ. 2520",
    ],
}


@pytest.mark.parametrize(("language", "text"), [(code, text) for code, texts in CASES.items() for text in texts])
def test_a_text_is_cut_only_between_sentences(language, text):
    assert split_sentences(text.replace("|", ""), language) == text.split("|")


PIECES = [*'.!?…。။។།;:"“”«»()「」 \n\r\u00a0aZ7ก\ud800', ". ", "Dr", "word", "Then", "ครับ ", "ฉันจะไปตลาด", "ང་", "ག"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([*CASES, "und"]))
def test_the_parts_add_up_to_the_text_and_each_has_a_word(text, language):
    parts = split_sentences(text, language)
    assert "".join(parts) == text
    assert len(parts) < 2 or all(any(map(str.isalnum, part)) for part in parts)


@pytest.mark.parametrize("sentence", ["It rains.", "*Really?*", "他走了。", "وہ چلا گیا۔", "គាត់ទៅហើយ។"])
def test_the_quick_rules_end_a_sentence_where_the_splitter_does(sentence):
    text = f"{sentence} Then it stopped"
    assert split_sentences(text, "en")[0].strip() == text[: SENTENCE_END.search(text).end()].strip() == sentence
    assert ends_sentence(sentence) and not ends_sentence(text)
