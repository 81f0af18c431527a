import re

import pytest

from linkwright.core.errors import LinkwrightError
from linkwright.core.mentions import documents_of
from linkwright.recognition import Gliner, find_mentions

TEXT = "😀 Zoe\u0308 left\r\nfor New Yorks now. " * 60
PLACES = [found.span() for found in re.finditer("New Yorks", TEXT)]


def spans(recogniser, text=TEXT):
    mentions = find_mentions(documents_of({"blank": " ", "d": text}), None, recogniser)
    return [(*mention.context[1:], mention.properties.get("type")) for mention in mentions]


def test_a_function_s_spans_are_sorted_trimmed_and_distinct():
    given = [{"start": 6, "end": 11, "label": "verb"}, (1, 5), (2, 6)]
    assert spans(lambda text: given) == [(2, 6, None), (7, 11, "verb")]


@pytest.mark.parametrize(
    ("recogniser", "message"),
    [
        (lambda text: [(2, 99_999)], "d:2-99999"),
        (lambda text: ["Zoe"], "not .start, end."),
        (lambda text: None, "not a list"),
        (3, "name or a function"),
        ("gliner", "needs the types"),
    ],
)
def test_a_bad_recogniser_is_one_error(recogniser, message):
    with pytest.raises(LinkwrightError, match=message):
        spans(recogniser)


def test_gliner_reads_a_long_text_in_windows():
    class ShortSighted:
        def predict_entities(self, text, labels, threshold):
            assert len(text.split()) <= 200
            places = re.finditer("New( Yorks)?|Yorks", text)
            return [{"start": m.start(), "end": m.end(), "label": labels[0]} for m in places]

    assert spans(Gliner(["city"], ShortSighted())) == [(*span, "city") for span in PLACES]


def test_a_tagger_reads_a_long_text_in_windows(tmp_path):
    import torch
    import transformers

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "new", "york", "##s"]
    transformers.BertTokenizer({w: n for n, w in enumerate(vocabulary)}).save_pretrained(tmp_path)
    config = transformers.BertConfig(
        vocab_size=8,
        hidden_size=3,
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=28,
        id2label={0: "O", 1: "B-LOC", 2: "I-LOC"},
    )
    model = transformers.BertForTokenClassification(config)
    with torch.no_grad():  # each token's vector is its tag
        model.bert.embeddings.word_embeddings.weight.copy_(9 * torch.eye(3)[[0] * 5 + [1, 2, 0]])
        model.classifier.weight.copy_(torch.eye(3))
    model.save_pretrained(tmp_path)
    assert spans(str(tmp_path)) == [(*span, "LOC") for span in PLACES]
