"""The limits that keep a coincidence from bringing a lesson back."""

import pytest

from learning.index.database import SIGNAL, Recallable, RecallIndex, add_recallable, in_memory
from learning.index.scoring import heads_of, signal_weights, weigh
from learning.recall.relevance import about_prompt, about_task


@pytest.fixture
def index():
    file = in_memory()
    lessons = {
        "Rotate the signing key": "",
        "Store the signing key": "",
        "Warm the cache first": "Memcached stampede",
        "Pin the shell": "Zsh",
    }
    for number, (title, signal) in enumerate(lessons.items()):
        weights = signal_weights(signal)
        terms = weigh(title, (), "") | {SIGNAL + word: weight for word, weight in weights.items()}
        about = Recallable("lesson", title, "", "", heads_of(title, (), ""), weights, False)
        add_recallable(file, number, title, about, terms, [])
    yield RecallIndex([file])
    file.close()


def first_words(matches):
    return sorted(about.name.split()[0] for _, about in matches)


def test_a_lesson_does_not_ride_on_the_words_of_one_that_fits_far_better(index):
    assert first_words(about_prompt(index, "where is the signing key?")) == ["Rotate", "Store"]
    assert first_words(about_prompt(index, "rotate the signing key")) == ["Rotate"]


def test_a_sentence_of_a_task_has_to_fit_better_than_a_prompt(index):
    loosely = "is the signing key ready?"
    assert about_prompt(index, loosely)
    assert not about_task(index, loosely)
    assert first_words(about_task(index, "Look around. Rotate the signing key.")) == ["Rotate"]


def test_the_words_of_a_reported_error_must_be_several_and_close_together(index):
    assert first_words(about_prompt(index, "memcached fell over in a stampede")) == ["Warm"]
    assert not about_prompt(index, "memcached " + "unrelated chatter " * 20 + "stampede")
    assert not about_prompt(index, "zsh")
