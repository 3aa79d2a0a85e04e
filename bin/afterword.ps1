# The command's launcher for PowerShell. It chooses a Python as bin/afterword and hooks/find-python do.
# PowerShell prefers it to afterword.cmd, for which cmd.exe would read an argument such as 'a&b' as two commands.

$root = Split-Path $PSScriptRoot
$ours = if ($env:AFTERWORD_HOME) { $env:AFTERWORD_HOME } else { "$HOME/.afterword" }

function Read-Python($file) {
    $path = Get-Content -LiteralPath $file -Encoding UTF8 -TotalCount 1 -ErrorAction Ignore
    if ($path -and (Test-Path -LiteralPath $path -PathType Leaf)) { $path }
}

function Find-Python {
    foreach ($program in Get-Command python3, python, py -CommandType Application -ErrorAction Ignore) {
        & $program.Source -I -S -c 'import sys; sys.exit(sys.hexversion < 0x03090000)' *>$null
        if ($LASTEXITCODE -eq 0) { return $program.Source }
    }
}

if ($python = $env:AFTERWORD_PYTHON) {
    $flags = @()
} elseif ($python = Read-Python "$root/interpreter") {
    $flags = @('-E')
} elseif (($python = Read-Python "$ours/python") -or ($python = Find-Python)) {
    $flags = @('-I', '-S')
} else {
    [Console]::Error.WriteLine('afterword: found no Python 3.9 or later. Install one, then run this again.')
    exit 1
}
if (-not (Get-Command $python -ErrorAction Ignore)) {
    [Console]::Error.WriteLine("afterword: $python cannot be run. Correct or unset AFTERWORD_PYTHON.")
    exit 1
}

if ($MyInvocation.ExpectingInput) {
    $OutputEncoding = [Text.UTF8Encoding]::new()
    $input | & $python @flags -X utf8 "$root/scripts/bootstrap" @args
} else {
    & $python @flags -X utf8 "$root/scripts/bootstrap" @args
}
exit $LASTEXITCODE
