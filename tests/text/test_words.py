import pytest

from learning.text.similarity import ALIKE, closest, similarity
from learning.text.words import plain, split_words, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't re-run `go_test`!", "don t re run go test"),
        ("¿Migración rápida? 😅🤷🏻‍♂️", "migracion rapida"),
        ("请使用pnpm安装。", "请使 使用 pnpm 安装"),
        ("テストが必要", "テス スト トが が必 必要"),
        ("테스트를 실행", "테스 스트 트를 실행"),
        ("ＰＮＰＭ Проверка", "pnpm проверка"),
    ],
)
def test_splitting(text, words):
    assert split_words(text) == words.split()


def test_endings_and_filler_do_not_count():
    assert words_of("Always run the migrations") == words_of("running a migration")
    assert plain("Key  Points!") == plain("key points")


@pytest.mark.parametrize(
    ("rule", "same", "opposite"),
    [
        ("use pnpm, not npm", "pnpm instead of npm", "use npm, not pnpm"),
        ("Always squash commits", "squash your commits", "Never squash commits"),
        ("Use semicolons in scripts", "semicolons in every script", "Don't use semicolons in scripts"),
        ("Mock the database in tests", "mock the database", "Don't mock the database in tests"),
        ("usa pnpm en vez de npm", "pnpm, no npm", "usa npm en vez de pnpm"),
        ("使用pnpm，不要用npm", "请使用pnpm，不要用npm", "使用npm，不要用pnpm"),
        ("npmではなくpnpmを使う", "npmではなくpnpmを使って", "pnpmではなくnpmを使う"),
        ("npm 말고 pnpm 사용", "npm 말고 pnpm 사용해", "pnpm 말고 npm 사용"),
    ],
)
def test_a_rule_is_like_itself_and_never_like_its_opposite(rule, same, opposite):
    assert similarity(rule, same) >= ALIKE
    assert similarity(rule, opposite) == similarity(opposite, rule) == 0
    assert closest([rule], [("opposite", opposite), ("same", same)]) == "same"


def test_a_paragraph_is_like_a_rule_that_it_holds_but_not_like_one_word_of_it():
    paragraph = (
        "Before a release, rebuild the lockfile, vendor the fonts, bump the changelog, "
        "rotate the staging certificates and announce the freeze to the translators."
    )
    assert similarity("Vendor the fonts", paragraph) >= ALIKE
    assert similarity("Vendor the icons", paragraph) < ALIKE
