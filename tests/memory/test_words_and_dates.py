from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.search.dates import spans_in
from memory.search.terms import telling_terms, terms_of

WEDNESDAY = date(2024, 5, 15)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She PAINTED it", "paintings"),
        ("we went hiking", "go hike"),
        ("我的生日是三月", "生日哪天"),
        ("用Ｐｙｔｈｏｎ写", "python"),
    ],
)
def test_forms_of_a_word_meet(one, other):
    assert telling_terms(one) & telling_terms(other)


def test_grammar_and_small_talk_tell_nothing():
    assert telling_terms("Hi! Thanks, I don't know what it's about. 你好，我的是这个吗") == set()
    assert terms_of("猫") == ["猫"]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 7 May, 2023", "2023-05-07", "2023-05-07"),
        ("October 13th 2022", "2022-10-13", "2022-10-13"),
        ("on 29.12.2023", "2023-12-29", "2023-12-29"),
        ("2024-02-29", "2024-02-29", "2024-02-29"),
        ("in June", "2023-06-01", "2023-06-30"),
        ("in 2021", "2021-01-01", "2021-12-31"),
        ("yesterday", "2024-05-14", "2024-05-14"),
        ("last week", "2024-05-06", "2024-05-12"),
        ("last weekend", "2024-05-11", "2024-05-12"),
        ("last Friday", "2024-05-10", "2024-05-10"),
        ("three days ago", "2024-05-12", "2024-05-12"),
        ("last winter", "2023-12-01", "2024-02-29"),
        ("5月4号那天", "2024-05-04", "2024-05-04"),
        ("去年十二月", "2023-12-01", "2023-12-31"),
        ("三月二十一日", "2024-03-21", "2024-03-21"),
        ("前天说的", "2024-05-13", "2024-05-13"),
        ("上周三", "2024-05-08", "2024-05-08"),
        ("上个月", "2024-04-01", "2024-04-30"),
        ("三天前", "2024-05-12", "2024-05-12"),
    ],
)
def test_dates(text, first, last):
    assert [(str(span.first), str(span.last)) for span in spans_in(text, WEDNESDAY)] == [(first, last)]


@pytest.mark.parametrize("text", ["you may march with Jan", "我等了三个月", "version 1.2.3", "几月几号", "9999-12-31"])
def test_not_dates(text):
    assert spans_in(text, WEDNESDAY) == []


@given(
    st.lists(
        st.sampled_from(
            ["0000", "99", "31", "-", "/", "年", "月", "十", "几", "日", "前", " ", "feb", "in", " years ago"]
        )
    )
)
def test_nonsense_never_raises(pieces):
    assert all(span.first <= span.last for span in spans_in("".join(pieces), date(1000, 1, 1)))
