"""The PowerShell that agents write. What each line does was seen in PowerShell 7."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.shell.steps import steps
from tests.guards.test_matching import meets

CHANGES = [
    r"Remove-Item src\gen\a.py",
    r"rm src\gen\a.py",
    r"remove-item -Recurse -Force -ErrorAction SilentlyContinue .\src",
    r"Remove-Item -LiteralPath 'b.py', 'src\gen\a.py'",
    r'if (Test-Path src\gen) { del "src\gen\a.py" }',
    r"Get-ChildItem src\gen -Filter *.py | Remove-Item",
    r"Set-Content -Encoding utf8 -Path src\gen\a.py -Value 'x'",
    r"(Get-Content src\gen\a.py) -replace 'old', 'new' | Set-Content src\gen\a.py",
    "@'\nit's (new)\n'@ | Out-File -FilePath src\\gen\\a.py -Encoding utf8",
    r'"x" >> "src\gen\a.py"',
    r'$p = "$PWD\src\gen\a.py"; Add-Content $p "x"',
    r'[System.IO.File]::WriteAllText("src/gen/a.py", "x")',
    "Copy-Item b.py `\n  -Destination src\\gen",
    r"Move-Item src\gen\a.py c.py",
    r"Rename-Item src\gen\a.py -NewName c.py",
    r"New-Item -ItemType File -Path src\gen -Name c.py",
    r"Set-Location src\gen; Clear-Content a.py",
]
HARMLESS = [
    r"Get-Content src\gen\a.py -TotalCount 5 | Set-Content b.py",
    r"Set-Content b.py src\gen\a.py",
    r"Copy-Item src\gen\a.py b.py",
    r"Remove-Item src\gen\a.py -WhatIf",
    r"Write-Host 'rm src\gen\a.py' # rm src\gen\a.py",
    "@'\nRemove-Item src\\gen\\a.py\n'@ | Set-Content b.py",
    r"Get-ChildItem src\gen 2>$null | Select-Object -First 3",
]


def in_powershell(guard, script):
    return meets(guard, "PowerShell", {"command": script})


@pytest.mark.parametrize("script", CHANGES + HARMLESS)
def test_what_changes_a_file(script):
    assert in_powershell({"path": "src/gen/**"}, script) is (script in CHANGES)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("npm", "$o = npm i"),
        ("npm", "$o=(npm i 2>&1) | Out-String"),
        ("npm", r'& "C:\Program Files\nodejs\npm.cmd" i'),
        ("npm", r'Set-Location "web\"; npm i'),
        ("npm", "try { npm i } catch { exit 1 }"),
        ("npm", "foreach ($d in 'a', 'b') { npm i $d }"),
        ("npm", 'Write-Host "v $(npm -v)"'),
        ("HUSKY=0 git commit", "$env:HUSKY = '0'; git commit"),
        ("rm -rf", "Remove-Item x -Recurse -Force"),
        ("Remove-Item -Recurse", "rm x -Recurse"),
    ],
)
def test_what_runs_a_command(command, script):
    assert in_powershell({"command": command}, script)


@pytest.mark.parametrize("script", ["'npm i'", "$o = 'npm i'", "<# npm i #>", 'git commit -m "a`"; npm i"'])
def test_text_is_not_a_command(script):
    assert not in_powershell({"command": "npm"}, script)


def test_reads_and_added_text():
    assert in_powershell({"read": "docs/*"}, r"Get-Content -Raw docs\a.md")
    for script in ("'print(1)' | Out-File a.py", "Add-Content a.py -Value 'print(1)'"):
        assert in_powershell({"path": "*.py", "text": "print("}, script)


@pytest.mark.parametrize("script", [r"Remove-Item src\gen\a.py", r"pwsh -Command 'rm src\gen\a.py'"])
def test_powershell_is_known_without_being_named(script):
    assert meets({"path": "src/gen/**"}, "Bash", {"command": script})


def test_a_test_of_the_exit_code_joins_two_steps():
    check, push = steps("pytest; if ($LASTEXITCODE -eq 0) { git push }", "/", powershell=True)
    assert push.follows(check)


PIECES = [*"'\"`\\$(){}<>|&;#\n =,-@", "@'\n", "<#", "$a", "rm ", "ni ", "ren ", "cp ", "ls ", " -Path"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_rubbish_hides_the_command_before_it(pieces):
    found = steps("first x\n" + "".join(pieces), "/srv/shop", powershell=True)
    assert found[0].program == "first"
    assert all(change.path for step in found for change in step.changes)
