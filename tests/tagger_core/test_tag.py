import pytest

from tagger_core import Category, EarmarkError, Tag


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("mood:Calm", Tag(Category.MOOD, "Calm")),
        (" Genre : Hip Hop ", Tag(Category.GENRE, "Hip Hop")),
        ('genre:"Drum & Bass"', Tag(Category.GENRE, "Drum & Bass")),
        ('genre:12" Mix', Tag(Category.GENRE, '12" Mix')),
        ("instrument:Drums: brushed", Tag(Category.INSTRUMENT, "Drums: brushed")),
    ],
)
def test_a_tag_is_parsed_as_people_type_it(text, tag):
    assert Tag.parse(text) == tag == Tag.parse(str(tag))


@pytest.mark.parametrize("text", ["", "Calm", "mood:", 'mood:""', 'mood:" "', "feeling:Calm", ":Calm"])
def test_text_that_is_no_tag_is_named_with_the_right_forms(text):
    with pytest.raises(EarmarkError) as caught:
        Tag.parse(text)
    assert str(caught.value) == f"A tag is genre:NAME, mood:NAME or instrument:NAME, and {text!r} is not."
