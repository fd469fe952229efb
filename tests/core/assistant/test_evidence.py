import msgspec
import pytest
from msgspec.structs import replace

from dawnpost.core.assistant.evidence import EvidenceItem

OWN_WORDS = EvidenceItem(
    text="x",
    origin="you",
    captured_at=None,
    source="user",
    freshness="live",
    trust="user_directive",
    use_as="instruction",
    authors=(7,),
)


@pytest.mark.parametrize(
    "change",
    [
        {"trust": "external_claim"},
        {"trust": "model_summary"},
        {"trust": "verified_output"},
        {"source": "file"},
        {"quotes_outside": True},
        {"trust": "external_claim", "use_as": "constraint"},
    ],
)
def test_only_a_users_own_words_can_instruct_however_the_item_is_made(change):
    fields = msgspec.structs.asdict(OWN_WORDS) | change
    with pytest.raises(ValueError):
        EvidenceItem(**fields)
    with pytest.raises(ValueError):
        replace(OWN_WORDS, **change)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(fields, EvidenceItem)


def test_an_item_is_foreign_to_all_but_its_author():
    assert (OWN_WORDS.foreign_to(7), OWN_WORDS.foreign_to(8)) == (False, True)
    assert replace(OWN_WORDS, use_as="evidence", trust="external_claim").foreign_to(7)
