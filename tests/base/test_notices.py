from learning.base.notices import unheard


def test_a_fact_is_news_once_and_again_after_it_was_put_right():
    assert unheard("/shop", "index", ["full"]) == ["full"]
    assert unheard("/shop", "index", ["full", "torn"]) == ["torn"]
    assert unheard("/shop", "index", ["full", "torn"]) == []
    assert unheard("/shop", "index", []) == []
    assert unheard("/shop", "index", ["full"]) == ["full"]


def test_projects_and_topics_are_apart():
    unheard("/shop", "index", ["full"])
    assert unheard("/blog", "index", ["full"]) == unheard("/shop", "disk", ["full"]) == ["full"]
    assert unheard("/shop", "index", ["full"]) == []
