import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.base.encoding import text_or_nothing
from learning.doclint.broken import scan_texts
from learning.doclint.references import references
from learning.doclint.tree import Tree
from tests.support.plugin import git

FILES = {
    "src/cart.py": "class Cart:\n    def total(self): ...\n# old_total was folded into total\n",
    "src/web/page.tsx": "export const $price = () => 1;\n// legacyPrice\n",
    "core/pay.go": "func (p *Pay) Charge() {}\n",
    "core/pay.rs": "#[test]\nfn refunds() {}\n",
    "core/pay.h": "#define LIMIT 3\n/* old */ int retries;\n",
    "core/pay.nim": "proc settle() = discard\n",
    "docs/guide.md": "# Guide\n",
    "docs/two words.md": "# Two\n",
    ".gitignore": "build/\n*.local.json\n",
}


def scan_references(root, docs):
    return scan_texts(Tree(root), [(doc, text_or_nothing(doc)) for doc in docs])


@pytest.fixture
def scan(project):
    for name, text in FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)

    def run(text, doc=project / "docs" / "note.md"):
        doc.write_bytes(text if isinstance(text, bytes) else text.encode())
        return [(broken.target, broken.reason) for broken in scan_references(project, [doc])]

    return run


@pytest.mark.parametrize(
    ("span", "reason"),
    [
        ("src/gone.py", "missing-file"),
        ("./src/gone.py", "missing-file"),
        ("../src/gone.py", "missing-file"),
        ("src/gone.py:12-20", "missing-file"),
        ("core/old/gone.nim", "missing-file"),
        ("lib/gone.rb", "missing-file"),
        ("gone.py::total", "missing-file"),
        ("src/cart.py::discount", "missing-symbol"),
        ("src/cart.py::tot", "missing-symbol"),
        ("src/cart.py::Cart.discount()", "missing-symbol"),
        ("src/cart.py::old_total", "missing-symbol"),
        ("cart.py::discount", "missing-symbol"),
        ("src/web/page.tsx::legacyPrice", "missing-symbol"),
        ("core/pay.go::Refund", "missing-symbol"),
        ("docs/gone.md", "broken-link"),
        ("docs/gone.mdx", "broken-link"),
    ],
)
def test_a_stale_pointer_is_found(scan, span, reason):
    assert scan(f"See `{span}` for more.") == [(span, reason)]


@pytest.mark.parametrize(
    "span",
    [
        *("src/cart.py", "src/cart.py:2", "src/cart.py#L2", "cart.py", "web/page.tsx", "src/", "guide.md"),
        *("src/cart.py::Cart.total()", "src/cart.py::Cart::total[1-2]", "src/web/page.tsx::$price"),
        *("core/pay.go::Pay.Charge", "core/pay.rs::refunds", "core/pay.h::LIMIT", "core/pay.h::retries"),
        *("core/pay.nim::settle", "https://example.com/src/gone.py", "example.com/src/gone.py"),
        *("src/*.py", "src/**/gone.py", "src/{a,b}.py", "src/<name>.py", "src/$NAME.py", "src/.../gone.py"),
        *("path/to/gone.py", "src/foo.py", "src/my_module.py", "docs/YYYY-MM-DD.md", "src/name.py"),
        *("@scope/pkg/index.js", "lodash/fp.js", "github.com/a/b/c.go", "sys/types.h", "Node.js", "os.path"),
        *("core/cli.Run", "std::vec::Vec", "shop.cart::total", "origin/main", "text/html", "and/or", "1.2.3"),
        *("~/.config/gone.toml", "/etc/gone.toml", "../../other/gone.py", ".git/hooks/gone.sh", "setup.py"),
        *("src/NAME/main.py", "docs/DATE-notes.md"),
        *("python src/gone.py", "build/out.js", "src/dev.local.json", "node_modules/a/index.js"),
    ],
)
def test_a_sound_pointer_or_a_look_alike_is_not(scan, span):
    assert scan(f"See `{span}` for more.") == []


@pytest.mark.parametrize(
    "text",
    [
        "```\nsee `src/gone.py` and [a](gone.md)\n```",
        "- item\n\n  ~~~md\n  `src/gone.py`\n  ~~~",
        "Code:\n\n    `src/gone.py`",
        "<!-- `src/gone.py` -->",
        "---\nsee: '`src/gone.py`'\n---\nText",
        "~~`src/gone.py`~~",
        "Write `[a](gone.md)` to link.",
        "Name it after the feature, e.g. `src/gone.py`.",
        "Give a pointer such as `src/gone.py::total`.",
        "Create `src/gone.py` first.",
        "If `src/gone.py` exists, it is loaded.",
        "All are in `~/.shop/`.\n\n| Path | Holds |\n|---|---|\n| `core/state.py` | State |",
        "Under `$SHOP_HOME`:\n\n- `core/state.py`\n- `docs/notes.md`",
        "[`src/gone.py`](https://example.com/old)",
        "[a](guide.md) [b](guide.md#top) [c](../src) [d](two%20words.md) [e](<two words.md>) [f](#top)",
        "[a](guide.html) [b](/docs/guide.md) [c](/pricing) [d](../../issues/1) [e](mailto:a@b.md) [f](url)",
        "[a]({{site}}/gone.md) [b](//example.com/gone.md) [c](../build/report.md) [d](docs/guide.md)",
    ],
)
def test_examples_and_working_links_are_not_findings(scan, text):
    assert scan(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Never call `src/gone.py::total` twice.",
        "State is in `~/.shop/`.\n\n- `core/state.py`\n\nThe code:\n\n- `src/gone.py`",
        "State is in `~/.shop/`. It is read by `src/gone.py`.",
    ],
)
def test_an_excuse_reaches_no_further_than_it_should(scan, text):
    assert [target.partition("::")[0] for target, _ in scan(text)] == ["src/gone.py"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("[a](gone.md#top)", "gone.md#top"),
        ("![a](img/gone.png)", "img/gone.png"),
        ("[`src/gone.py`](../src/gone.py)", "../src/gone.py"),
        ("[a][b]\n\n[b]: /docs/gone.md", "/docs/gone.md"),
        ("| a |\n|---|\n| [b](gone.md) |", "gone.md"),
        ("`docs/gone.md §Usage` and `docs/gone.md §Limits`", "docs/gone.md"),
        ("[a](gone.md) and again [b](gone.md)", "gone.md"),
    ],
)
def test_a_broken_link_is_found_once(scan, text, target):
    assert scan(text) == [(target, "broken-link")]


def test_history_tells_a_removed_file_from_a_look_alike(scan, project):
    text = "`pay.go`, `core/`, `setup.py` and `src/web/page.tsx`. Add a test like `core/pay.rs`."
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Start")
    assert scan(text) == []
    git(project, "rm", "-rq", "core")
    (project / "site" / "src").mkdir(parents=True)
    git(project, "mv", "src/web", "site/src/web")
    git(project, "commit", "-qm", "Tidy")
    assert {target for target, _ in scan(text)} == {"pay.go", "core/", "src/web/page.tsx", "core/pay.rs"}


def test_a_submodule_that_is_not_checked_out_is_left_alone(scan, project):
    (project / "lib").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    assert scan("`lib/engine.c` and `src/gone.py`") == [("src/gone.py", "missing-file")]


def test_a_document_outside_the_repository(scan, home):
    (home / "other.md").write_text("x")
    found = scan("`src/cart.py` `src/gone.py` [a](other.md) [b](lost.md)", home / "lesson.md")
    assert found == [("lost.md", "broken-link"), ("src/gone.py", "missing-file")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(scan, project, encoding):
    assert scan("---\r\ntitle: é\r\n---\r\nA\r\n`src/gone.py`".encode(encoding))
    assert [broken.line for broken in scan_references(project, [project / "docs" / "note.md"])] == [5]


def test_outside_git(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.py").write_text("def f(): ...")
    (tmp_path / "note.md").write_text("`a.py::f` `a.py::g` `src/b.py`")
    found = scan_references(tmp_path, [tmp_path / "note.md"])
    assert [broken.target for broken in found] == ["a.py::g", "src/b.py"]


@given(st.lists(st.sampled_from([*"`[]()\n /.:#%~<-a", "src/", ".py", "::", "%00", "---\n"]), max_size=40))
def test_any_text_gives_references_that_are_safe_to_look_up(parts):
    text = "".join(parts)
    for reference in references(text):
        assert reference.path.isprintable()
        assert 1 <= reference.line <= text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        "`src/gone.py` is one example.",
        "## Example\n\nThe handler is in `src/gone.py`.",
        "| Pattern | Sample input |\n|---|---|\n| Any | `src/gone.py` |",
        "Some examples:\n\n- `src/gone.py`",
    ],
)
def test_an_example_is_known_by_the_words_after_it_or_above_it(scan, text):
    assert scan(text) == []


def test_a_file_that_the_doc_says_is_gone_is_no_finding(scan, project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Start")
    git(project, "rm", "-rq", "core")
    text = (
        "`core/pay.go` was deleted. Refunds are in `core/pay.rs`.\n\n"
        "| File | Fate |\n|---|---|\n| `core/pay.h` | Removed |\n\n"
        "## Removed\n\n- `core/pay.nim`"
    )
    assert scan(text) == [("core/pay.rs", "missing-file")]


def test_a_folder_of_pages_that_the_site_generator_adds(scan, project):
    text = "[a](api/cart.md) [b](gone.md)"
    assert len(scan(text)) == 2
    (project / "mkdocs.yml").write_text("")
    assert scan(text) == [("gone.md", "broken-link")]
