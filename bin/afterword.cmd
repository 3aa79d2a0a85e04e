@echo off
rem The command's launcher for cmd.exe. It chooses a Python as bin/afterword and hooks/find-python do.
setlocal
rem Otherwise a python.exe in the project would come before the one on PATH.
set NoDefaultCurrentDirectoryInExePath=1
set "root=%~dp0.."
set "memo=%USERPROFILE%\.afterword\python"
if defined AFTERWORD_HOME set "memo=%AFTERWORD_HOME%\python"
set "installed="
set "remembered="
set "python="
if exist "%root%\interpreter" set /p installed=<"%root%\interpreter"
if exist "%memo%" set /p remembered=<"%memo%"

if defined AFTERWORD_PYTHON set python="%AFTERWORD_PYTHON%"
if not defined python if defined installed if exist "%installed%" set python="%installed%" -E
if not defined python if defined remembered if exist "%remembered%" set python="%remembered%" -I -S
set probe=-I -S -c "import sys; sys.exit(sys.hexversion < 0x03090000)"
if not defined python python3.exe %probe% >nul 2>nul
if not defined python if %errorlevel% == 0 set "python=python3.exe -I -S"
if not defined python python.exe %probe% >nul 2>nul
if not defined python if %errorlevel% == 0 set "python=python.exe -I -S"
if not defined python py.exe %probe% >nul 2>nul
if not defined python if %errorlevel% == 0 set "python=py.exe -I -S"
if not defined python (
    echo afterword: found no Python 3.9 or later. Install one, then run this again.>&2
    exit /b 1
)
%python% -X utf8 "%root%\scripts\bootstrap" %*
exit /b %errorlevel%
