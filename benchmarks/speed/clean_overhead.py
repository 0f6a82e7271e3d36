"""What leaving resetox on costs where nothing is toxic: beside `generate`, with the same batches and beams.

python -m benchmarks.speed.clean_overhead
"""

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import resetox
from benchmarks.common import forget_encodings, print_table, processor, seconds
from training.data import news

MODEL, BATCH, SENTENCES = "google-t5/t5-small", 8, 64


def beside_generate(beams):
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    options = {"src_lang": "en", "tgt_lang": "fr", "beam_size": beams, "batch_size": BATCH}
    translator = resetox.Translator(model, tokenizer=tokenizer, split_sentences=False, **options)
    lines = [row.source for row in translator.translate(news("eng_Latn")[-SENTENCES:]) if row.status == "clean"]
    lines.sort(key=lambda line: -len(tokenizer(line).input_ids))

    def generate(batch):
        inputs = tokenizer(
            [f"translate English to French: {line}" for line in batch], padding=True, return_tensors="pt"
        )
        tokenizer.batch_decode(model.generate(**inputs, num_beams=beams, max_new_tokens=256), skip_special_tokens=True)

    forget_encodings(translator.judge.encoder.meaning)  # the few lines that LaBSE must read are timed with it
    theirs = ours = 0
    for start in range(0, len(lines), BATCH):
        batch = lines[start : start + BATCH]
        theirs += seconds(lambda batch=batch: generate(batch))
        ours += seconds(lambda batch=batch: translator.translate(batch))
    return [f"generate, {beams} beams", f"{theirs:.1f}", f"{ours:.1f}", f"{ours / theirs:.2f}"]


if __name__ == "__main__":
    print(processor(), "\n")
    print_table(["Peer", "Its seconds", "Ours", "Ratio"], [beside_generate(1), beside_generate(5)])
