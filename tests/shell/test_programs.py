import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.shell_reference import our_programs, reference_programs
from learning.shell.programs import commands


def programs(script):
    return [command.program for command in commands(script) if command.words]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd web && npm install", "cd npm"),
        ("a; b || c & d | e |& f\ng", "a b c d e f g"),
        ("(cd web; npm i) > log", "cd npm"),
        ("{ a; b; } 2>&1 | c", "a b c"),
        ('echo "v $(npm -v)" `node -v`', "npm node echo"),
        ("echo '$(npm -v)' \\`x\\` \"\\$(y)\"", "echo"),
        ("echo `a \\`b\\``", "b a echo"),
        ("echo ${X:-$(a)} $((1 + $(b) << 2))", "a b echo"),
        ("diff <(a) >(b)", "a b diff"),
        ("A=1 B='x y' C=$(a) npm test", "a npm"),
        ("list=(npm yarn $(a)); b", "a b"),
        ("/usr/local/bin/npm i; ./node_modules/.bin/jest; 'C:\\node\\npm.cmd' i", "npm jest npm"),
        ("\"npm\" i; n\\pm i; n'p'm i; $'npm' i", "npm npm npm npm"),
        ("a \\\n  b", "a"),
        ("a # npm i\n# it's b\nc d#e", "a c"),
        ("2>/dev/null >out a", "a"),
        ("a\r\nb\r\n", "a b"),
        ("if a; then b; elif ! c; then d; else e; fi", "a b c d e"),
        ("for npm in x $(a); do b; done; while c; do d; done < f", "a b c d"),
        ("for ((i = 0; i < 3; i++)); do a; done; ((i > 2)) && b", "a b"),
        ("((a); b)", "a b"),
        ("case $x in npm|yarn) a;; (*) b;; esac; c", "a b c"),
        ("x=$(case y in z) a;; esac); b", "a b"),
        ("[[ $(a) == npm && x < y ]] && b", "a b"),
        ("f() { a; }; function g { b; }; function h() { c; }", "a b c"),
        ("time a; time -p { b; }; /usr/bin/time -f %e c", "a b time c"),
        ("cat <<EOF\nnpm i\n$(a)\nEOF\nb", "cat a b"),
        ("cat <<'EOF' | a\n$(npm i) it's\nEOF\nb", "cat a b"),
        ("cat <<-A <<B\n\tnpm\n\tA\nnpm\nB\nb", "cat b"),
        ("git commit -m \"$(cat <<'EOF'\nDon't run npm (ever)\nEOF\n)\" && a", "cat git a"),
        ("bash -c 'a && b'; sh -euc \"c\" npm; bash -eo pipefail -c d", "bash a b sh c bash d"),
        ("bash script.sh -c npm; bash -n -c npm", "bash bash"),
        ("bash <<EOF\na\nEOF\nsh <<< b; echo c | sh", "bash a sh b echo sh c"),
        ("cat <<EOF | sudo bash\na\nEOF", "cat sudo bash a"),
        ("eval 'a; b'; su root -c c", "eval a b su c"),
        ("sudo -Eu root env -i A=1 nice -n 5 timeout -s KILL 9 a", "sudo env nice timeout a"),
        ("sudo -uroot a; env -S 'b c'; watch -n 1 'd | e'", "sudo a env b watch d e"),
        ("command -v npm; command npm i; which npm", "command command npm which"),
        ("a | xargs -I {} -P4 b {}; find . -name npm -exec c {} \\; -exec d {} +", "a xargs b find c d"),
        ("uv run pytest; ssh box npm i", "uv ssh"),
        ("a 'unclosed", "a"),
        ("a ) b $(c", "a c b"),
        ("", ""),
    ],
)
def test_finds_the_programs_that_run(script, expected):
    assert programs(script) == expected.split()


def test_keeps_words_redirections_and_input_apart():
    (command,) = commands("A=1 cat -n 'a b' 2>&1 >> \"my log\" <<EOF\nline\nEOF")
    assert (command.words, command.writes, command.input()) == (["cat", "-n", "a b"], ["my log"], "line")


@given(st.lists(st.text(), max_size=6))
def test_quoted_words_come_back_as_they_were(words):
    assert [command.words for command in commands(shlex.join(["run", *words]))] == [["run", *words]]


PIECES = [*"'\"`\\$(){}<>|&;#\n =!-", "<<", "((", "[[", "case ", " in ", "esac", "for ", "bash -c ", "E", "2"]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_no_rubbish_hides_the_command_before_it(pieces):
    assert programs("first x\n" + "".join(pieces))[0] == "first"


@pytest.mark.parametrize("piece", ["$(", "(", '"$(', "${", "$((", "sudo ", "eval ", "cat|", "a <<E\n$("])
def test_nesting_has_a_limit(piece):
    assert programs("first; " + piece * 3000)[0] == "first"


def _scripts(inner):
    forms = ["{} && {}", "{} | {}", "{}\n{}", "( {} ); {}", 'a "$( {} )" <( {} )', "if {}; then {}; fi"]
    return st.builds(str.format, st.sampled_from(forms), inner, inner)


SIMPLE = ["b", "c 'x; y'", 'd "x | y" > z', "A=1 e -x", "f x\\;y", "./g 2>&1"]


@given(st.recursive(st.sampled_from(SIMPLE), _scripts, max_leaves=8))
def test_agrees_with_a_real_parser(script):
    assert our_programs(script) == reference_programs(script)
